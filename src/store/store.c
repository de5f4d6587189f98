#include "store/store.h"

#define COLUMNS_OF(store)                                                                          \
    {                                                                                              \
        &(store)->tasks.id, &(store)->tasks.parent, &(store)->tasks.process, &(store)->tasks.site, \
            &(store)->tasks.flags, &(store)->exit, &(store)->offset_ns, &(store)->children.first,  \
            &(store)->children.heads, &(store)->links.first, &(store)->links.target,               \
            &(store)->links.kind, &(store)->order, &(store)->blocked_ns                            \
    }

size_t og_store_bytes(const og_store *store)
{
    const og_column *const columns[] = COLUMNS_OF(store);
    size_t bytes = og_forest_bytes(&store->forest) + store->scopes.capacity * sizeof(og_scope);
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
    free(store->scopes.items);
    free(store->processes.items);
    free(store->threads.items);
    free(store->stops.items);
    og_names_free(&store->names);
    *store = (og_store){0};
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

const char *og_phase_name(const og_names *names, const og_scopes *scopes, uint32_t scope)
{
    if (scope == OG_NONE || scopes->items[scope].phase == OG_NONE)
        return NULL;
    return og_string_at(&names->strings, scopes->items[scope].phase);
}
