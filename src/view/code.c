#include "view/code.h"

uint32_t og_nearest_place(const og_view *view, uint32_t node)
{
    const og_node own = og_node_at(view->forest, node);
    if (own.kind == OG_NODE_GROUP)
        return og_summary_of(view, node).heaviest_site - 1;
    const bool is_of_team = own.kind == OG_NODE_TEAM || own.kind == OG_NODE_THREAD;
    const uint32_t sites[] = {
        own.site,
        is_of_team && own.up != OG_NONE ? og_get_index(&view->forest->site, own.up) : OG_NONE,
        og_get_index(&view->dag->tasks.site, own.task)};
    for (size_t i = 0; i < OG_COUNT(sites); i++)
        if (og_site_at(&view->dag->names, sites[i]).file != OG_NONE)
            return sites[i];
    return own.site;
}

uint32_t og_first_loop_of(const og_dag *dag, uint32_t example)
{
    if (example == OG_NONE || og_kind_of(&dag->forest, example) != OG_NODE_TEAM)
        return OG_NONE;
    const og_interval *interval = og_interval_at(dag, og_up_of(&dag->forest, example));
    return interval ? interval->first_loop : OG_NONE;
}

uint32_t og_site_of_main_function(const og_dag *dag, uint32_t example)
{
    if (example == OG_NONE || og_kind_of(&dag->forest, example) == OG_NODE_TEAM)
        return OG_NONE;
    return (uint32_t)og_get_sparse(&dag->function, example) - 1;
}

const char *og_main_function_of(const og_dag *dag, uint32_t example)
{
    const uint32_t site = og_site_of_main_function(dag, example);
    return og_string_at(&dag->names.strings, og_site_at(&dag->names, site).label);
}

/* Each archive of a run has sites of its own. */
static bool is_same_construct(const og_names *names, uint32_t site, uint32_t other)
{
    return site == other || og_place_key_of(names, site) == og_place_key_of(names, other);
}

bool og_is_same_code(const og_dag *dag, uint32_t example, uint32_t other)
{
    const og_loop_run *loops = dag->loops.items;
    uint32_t a = og_first_loop_of(dag, example);
    uint32_t b = og_first_loop_of(dag, other);
    for (; a != OG_NONE && b != OG_NONE; a = loops[a].next, b = loops[b].next)
        if (!is_same_construct(&dag->names, loops[a].site, loops[b].site))
            return false;
    return a == b &&
           strcmp(og_main_function_of(dag, example), og_main_function_of(dag, other)) == 0;
}
