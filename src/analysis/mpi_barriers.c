#include "analysis/mpi_barriers.h"

#include "graph/mpi_waits.h"

#include <fnmatch.h>

bool og_is_mpi_barrier(const og_names *names, uint32_t site)
{
    const char *call = og_string_at(&names->strings, og_site_at(names, site).label);
    return fnmatch("mpi_?(i)barrier*", call, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

typedef struct {
    uint32_t sites[2];
} meeting;

typedef OG_ARRAY(meeting) meetings;

/* All members of a barrier wait for the last, so their waits connect them. */
static meetings list_meetings(const og_dag *dag)
{
    meetings all = {0};
    og_id_map seen = {0};
    bool *is_barrier = og_alloc(dag->names.sites.count + 1, sizeof *is_barrier);
    for (uint32_t site = 0; site < dag->names.sites.count; site++)
        is_barrier[site + 1] = og_is_mpi_barrier(&dag->names, site);
    for (size_t i = 0; i < og_mpi_wait_count(dag); i++) {
        const og_mpi_wait wait = og_mpi_wait_at(dag, i);
        if (is_barrier[wait.site + 1] && is_barrier[wait.cause.site + 1] &&
            og_id_map_add(&seen, (uint64_t)wait.site << 32 | wait.cause.site))
            OG_PUSH(all, (meeting){{wait.site, wait.cause.site}});
    }
    og_id_map_free(&seen);
    free(is_barrier);
    OG_RUN_GATHER(dag, all);
    return all;
}

void og_remove_partner_barriers(og_edits *edits, const og_dag *dag)
{
    const og_names *names = &dag->names;
    const meetings all = list_meetings(dag);
    og_id_map removed = {0}; /* constructs */
    for (uint32_t site = 0; site < names->sites.count; site++)
        if (og_is_edited(edits, site, OG_REMOVE_BARRIER))
            og_id_map_add(&removed, og_construct_key(names, site));
    for (size_t count = 0; count < removed.count;) {
        count = removed.count;
        OG_EACH (each, all)
            for (size_t side = 0; side < 2; side++)
                if (og_id_map_get(&removed, og_construct_key(names, each->sites[side])) != OG_NONE)
                    og_id_map_add(&removed, og_construct_key(names, each->sites[!side]));
    }
    for (uint32_t site = 0; site < names->sites.count; site++)
        if (og_id_map_get(&removed, og_construct_key(names, site)) != OG_NONE &&
            og_is_mpi_barrier(names, site))
            og_add_edit(edits, site, OG_REMOVE_BARRIER);
    og_id_map_free(&removed);
    free(all.items);
}
