#include "format/report/inner_sites.h"

#include "analysis/intervals.h"

const char *const og_inner_kind_names[OG_INNER_KIND_COUNT] = {"loop", "sections", "lock", "MPI"};

void og_each_inner_site(const og_dag *dag, void (*take)(void *data, og_inner_site each), void *data)
{
    OG_EACH (interval, dag->intervals) {
        const uint32_t node =
            interval->team_node == OG_NONE ? interval->start : interval->team_node;
        OG_EACH_LOOP (loop, dag, interval)
            take(data, (og_inner_site){node, loop->site,
                                       loop->is_sections ? OG_INNER_SECTIONS : OG_INNER_LOOP});
    }
    OG_EACH (hold, dag->holds)
        take(data, (og_inner_site){hold->node, hold->site, OG_INNER_LOCK});
    const og_inner_calls *calls = &dag->inner_calls;
    for (size_t i = 0; i < calls->node.count; i++)
        take(data, (og_inner_site){og_get_index(&calls->node, i), og_get_index(&calls->site, i),
                                   OG_INNER_CALL});
}
