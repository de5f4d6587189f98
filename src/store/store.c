#include "store/store.h"

#include <inttypes.h>
#include <stdio.h>

#define COLUMNS_OF(store)                                                                          \
    {                                                                                              \
        &(store)->tasks.id, &(store)->tasks.parent, &(store)->tasks.process, &(store)->tasks.site, \
            &(store)->tasks.flags, &(store)->exit, &(store)->offset_ns, &(store)->children.first,  \
            &(store)->children.heads, &(store)->links.first, &(store)->links.target,               \
            &(store)->links.kind, &(store)->order, &(store)->blocked_ns, &(store)->links.variable, \
            &(store)->variables.address, &(store)->variables.site, &(store)->preempted_ns,         \
            &(store)->function, &(store)->is_node_left_out, &(store)->is_task_left_out,            \
            &(store)->host_work_ns, &(store)->part.peers, &(store)->part.sent,                     \
            &(store)->part.received                                                                \
    }

size_t og_store_bytes(const og_store *store)
{
    const og_column *const columns[] = COLUMNS_OF(store);
    size_t bytes = og_forest_bytes(&store->forest) + store->scopes.capacity * sizeof(og_scope) +
                   store->intervals.capacity * sizeof(og_interval) +
                   store->loops.capacity * sizeof(og_loop_run) +
                   store->holds.capacity * sizeof(og_hold);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        bytes += og_column_bytes(columns[i]);
    return bytes;
}

void og_store_free(og_store *store)
{
    og_column *const columns[] = COLUMNS_OF(store);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_column_free(columns[i]);
    og_forest_free(&store->forest);
    free(store->part.rounds.items);
    free(store->intervals.items);
    free(store->loops.items);
    free(store->holds.items);
    free(store->windows.items);
    free(store->scopes.items);
    free(store->processes.items);
    free(store->threads.items);
    free(store->stops.items);
    og_names_free(&store->names);
    *store = (og_store){0};
}

static int compare_with_interval(const void *point, const void *interval)
{
    return OG_COMPARE(*(const uint32_t *)point, ((const og_interval *)interval)->point);
}

const og_interval *og_interval_at(const og_store *store, uint32_t point)
{
    if (!store->intervals.count)
        return NULL;
    return bsearch(&point, store->intervals.items, store->intervals.count, sizeof(og_interval),
                   compare_with_interval);
}

og_range og_holds_of(const og_store *store, uint32_t node)
{
    og_range found = {0, (uint32_t)store->holds.count};
    while (found.first < found.end) {
        const uint32_t middle = found.first + (found.end - found.first) / 2;
        if (store->holds.items[middle].node < node)
            found.first = middle + 1;
        else
            found.end = middle;
    }
    while (found.end < store->holds.count && store->holds.items[found.end].node == node)
        found.end++;
    return found;
}

const char *og_variable_name(const og_store *store, uint32_t variable, og_short_text *room)
{
    const uint32_t site = og_get_index(&store->variables.site, variable - 1);
    if (site != OG_NONE)
        return og_string_at(&store->names.strings, og_site_at(&store->names, site).label);
    (void)snprintf(room->text, sizeof room->text, "0x%" PRIx64,
                   og_get(&store->variables.address, variable - 1));
    return room->text;
}

bool og_is_same_variable(const og_store *store, uint32_t a, uint32_t b)
{
    if (a == b || !a || !b)
        return a == b;
    const og_variable_table *table = &store->variables;
    og_short_text unused;
    if (og_get_index(&table->site, a - 1) == OG_NONE ||
        og_get_index(&table->site, b - 1) == OG_NONE)
        return og_get(&table->address, a - 1) == og_get(&table->address, b - 1);
    return strcmp(og_variable_name(store, a, &unused), og_variable_name(store, b, &unused)) == 0;
}

og_range og_subtree_of(const og_store *store, uint32_t task)
{
    uint32_t end = task + 1;
    for (; end < og_task_count(store); end++) {
        const uint32_t parent = og_get_index(&store->tasks.parent, end);
        if (parent == OG_NONE || parent < task)
            break;
    }
    return (og_range){task, end};
}

static void add_phase_name(og_indices *names, og_id_map *known, uint32_t name)
{
    if (name != OG_NONE && og_id_map_add(known, name))
        OG_PUSH(*names, name);
}

og_indices og_list_phase_names(const og_store *store)
{
    og_indices own = {0};
    og_id_map known = {0};
    OG_EACH (scope, store->scopes)
        add_phase_name(&own, &known, scope->phase);
    og_id_map_free(&known);
    OG_GATHER(store->part.analysers, own);
    og_indices all = {0};
    OG_EACH (name, own)
        add_phase_name(&all, &known, *name);
    og_id_map_free(&known);
    free(own.items);
    return all;
}

const char *og_phase_name(const og_names *names, const og_scopes *scopes, uint32_t scope)
{
    if (scope == OG_NONE || scopes->items[scope].phase == OG_NONE)
        return NULL;
    return og_string_at(&names->strings, scopes->items[scope].phase);
}

bool og_has_dependences(const og_store *store)
{
    for (size_t link = 0; link < store->links.target.count; link++)
        if (og_get(&store->links.kind, link) == OG_EDGE_DEPEND)
            return true;
    return false;
}
