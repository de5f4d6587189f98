/* Changes to a program's synchronisation. A trace that is read with them gives the graph that the
 * changed program would have. */
#pragma once

#include "base/memory.h"

typedef enum {
    OG_NO_EDIT = 0,
    OG_REMOVE_TASKWAIT = 1,
    OG_REMOVE_TASKGROUP = 2,
    OG_REMOVE_BARRIER = 4,
    OG_DEFER_TASKS = 8,
    OG_REMOVE_DEPENDENCES = 16, /* of a task construct */
    OG_REMOVE_VARIABLE = 32,    /* the site is that of its name */
} og_edit;

/* Starts zeroed. Sites have the same numbers each time that a trace is read. */
typedef struct {
    OG_ARRAY(uint8_t) by_site;    /* plus one, so that OG_NONE has the first */
    OG_ARRAY(uint64_t) addresses; /* that order nothing */
} og_edits;

void og_add_edit(og_edits *edits, uint32_t site, og_edit edit);
void og_add_edits(og_edits *edits, const og_edits *more);
void og_edits_free(og_edits *edits);

static inline bool og_is_edited(const og_edits *edits, uint32_t site, og_edit edit)
{
    const uint32_t place = site + 1;
    return place < edits->by_site.count && edits->by_site.items[place] & edit;
}

static inline bool og_has_edits(const og_edits *edits)
{
    return edits->by_site.count || edits->addresses.count;
}
