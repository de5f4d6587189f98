/* Finds sheets by their addresses, and keeps those that were used last.
 *
 * An address is a level of the report and the steps from there, such as "n12.i7". So the server
 * needs to remember nothing of a page, and Back works after any time. */
#pragma once

#include "explore/sheet.h"

typedef enum {
    OG_STEP_TO_OWN_PAGE = 'n', /* of a node of the sheet before */
    OG_STEP_IN_PLACE = 'i',    /* the same, where that cannot be */
    OG_STEP_AROUND = 'a',      /* a node of the DAG */
    OG_STEP_TO_PROCESS = 'p',
} og_sheet_step;

typedef struct {
    const og_report_level *level;
    char *steps;
    og_sheet *sheet;
    uint64_t last_use;
} og_cached_sheet;

/* Starts zeroed, but for what it borrows. */
typedef struct {
    const og_report *report;
    og_view *whole;
    const og_dot_writer *drawer;
    OG_ARRAY(og_cached_sheet) kept;
    uint64_t uses;
} og_sheet_cache;

/* A sheet on the way to another. */
typedef struct {
    char *title;
    size_t steps_length; /* its steps are the first so many characters of the other's */
} og_crumb;

typedef OG_ARRAY(og_crumb) og_trail;

/* NULL if the address leads nowhere. The sheet holds until the next call. `trail`, which may be
 * NULL, gets an entry for each page on the way, the last included; free it either way. */
og_sheet *og_find_sheet(og_sheet_cache *cache, const char *level_name, const char *steps,
                        og_trail *trail);
void og_trail_free(og_trail *trail);
void og_sheet_cache_free(og_sheet_cache *cache);
