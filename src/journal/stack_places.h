/* Finds the frames of a call stack that are the user's own. */
#pragma once

#include "journal/modules.h"

typedef struct {
    uint32_t module;
    uint64_t address;      /* within the call; 0 if the site has no address */
    og_source_frame frame; /* without a line, it may still have a symbol for its function */
    uint32_t site;         /* whose call into the runtime this is; or OG_NONE */
    bool is_own;           /* it may serve as a caller */
    bool holds_construct;  /* it is the user's, but its line is the construct's own */
} og_own_frame;

typedef OG_ARRAY(og_own_frame) og_own_frames;

/* A site's stack, innermost first. In a parallel region, it goes on with the stack that started the
 * region. A site without a stack has one frame, and those that are inlined into it. */
typedef struct {
    og_own_frame place;   /* the innermost of the frames that have the best kind of name */
    og_own_frames frames; /* with inlined ones; only for a site that is split by callers */
    bool is_cut;          /* the outer frames were not recorded */
} og_site_stack;

/* The caller frees `frames.items`. */
og_site_stack og_read_stack(og_modules *modules, uint32_t site);
