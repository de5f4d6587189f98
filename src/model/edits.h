/* Changes to a program's synchronisation. A DAG that is built with them is the one that the changed
 * program would have. */
#pragma once

#include "model/model.h"

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(uint8_t) by_site;    /* og_edit flags, by site plus one, so that OG_NONE is first */
    OG_ARRAY(uint64_t) addresses; /* depend clauses on these are ignored */
    /* These drop what the other trace of a comparison cannot record. The first is for
     * omp_all_memory, and for undeferred tasks in a team of one thread. Of the pthreads and the
     * processes, only those that use OpenMP or MPI stay, as initial tasks. */
    bool drops_rare_sync, drops_messages, drops_pthreads, drops_processes;
    bool drops_wakes; /* which waits block differs from run to run, so a comparison drops them */
    bool moves_joins; /* some site has OG_MOVE_JOIN */
} og_edits;

void og_add_edit(og_edits *edits, uint32_t site, og_edit edit);
void og_add_edits(og_edits *edits, const og_edits *more);
void og_edits_free(og_edits *edits);

/* Turns a traced action into that of the changed program. False if the action is dropped. */
bool og_edit_action(const og_edits *edits, const og_model *model, og_action *action);
/* For an initial task or a pthread: whether it is an initial task of the changed program. */
bool og_is_root(const og_edits *edits, const og_model *model, uint32_t task);
/* The barriers that a team of the changed program passes, before the one that closes its region. */
uint32_t og_count_barriers(const og_model *model, const og_team *team, const og_edits *edits);

static inline bool og_is_edited(const og_edits *edits, uint32_t site, og_edit edit)
{
    const uint32_t key = site + 1;
    return key < edits->by_site.count && edits->by_site.items[key] & edit;
}

static inline bool og_has_edits(const og_edits *edits)
{
    return edits->by_site.count || edits->addresses.count || edits->drops_rare_sync ||
           edits->drops_messages || edits->drops_pthreads || edits->drops_processes ||
           edits->drops_wakes;
}
