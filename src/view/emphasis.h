/* What a drawing says of a node besides its label: its share of the work, the code that does the
 * work, long waits, and the findings that are about it. */
#pragma once

#include "advice/findings.h"
#include "view/view.h"

/* Each tier is drawn heavier than the one before. A node of tier 0 has under 1% of the work. */
enum {
    OG_NAMED_TIER = 2, /* from here on, a node names its code */
    OG_TIER_COUNT = 6
};

/* The least share of each tier, in percent. */
extern const unsigned og_tier_percents[OG_TIER_COUNT];

typedef struct {
    const og_view *view;
    uint64_t work_ns, max_work_ns; /* of all the view's nodes, and of the heaviest */
    uint64_t device_ns;            /* a part of the work */
    uint64_t waits_ns;             /* in MPI and for locks */
    uint64_t *time_of_frames;      /* the work and waits in each outermost frame */
    const og_findings *findings;   /* or NULL */
    uint32_t *nodes_of_findings;   /* in the view, or OG_NONE */
} og_emphasis;

/* `findings` may be NULL. Linear in the view's nodes. */
og_emphasis og_emphasis_of(const og_view *view, const og_findings *findings);
void og_emphasis_free(og_emphasis *emphasis);

/* Always 0 in a deadlock, from which shares would distract. */
unsigned og_tier_of(const og_emphasis *emphasis, uint64_t work_ns);

typedef enum {
    OG_REMARK_PLACE,   /* "(such as MPI_Wait at halo.c:12)" */
    OG_REMARK_CODE,    /* "solve", and maybe a line "also dot, norm and more" */
    OG_REMARK_WAITS,   /* "plus 20 ms in MPI" */
    OG_REMARK_FINDING, /* "finding 1: late-sender, gain 20%" */
    OG_REMARK_COUNT
} og_remark_kind;

/* The texts are plain, and each of their lines ends with a newline. Starts zeroed, and can be
 * reused for node after node. */
typedef struct {
    unsigned tier;
    og_short_text share; /* "" for tier 0 */
    og_writer texts[OG_REMARK_COUNT];
} og_remarks;

/* Returns whether there is anything to say. Most nodes of a large view have nothing. */
bool og_find_remarks(og_remarks *into, const og_emphasis *emphasis, const og_view_node *shown);
void og_remarks_free(og_remarks *remarks);

/* A function, and how much of the work it takes. */
typedef struct {
    uint32_t function;
    uint64_t ns;
} og_function_share;

typedef OG_ARRAY(og_function_share) og_function_shares;

/* The functions of the whole view, the heaviest first. The caller frees the array. */
og_function_shares og_heaviest_in_view(const og_view *view);
