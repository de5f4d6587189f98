#include "view/code.h"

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
