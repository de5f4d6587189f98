/* The views that merge the nodes of each task: the tree of tasks, the graph of dependences, and the
 * graph of constructs. */
#include "view/fold/fold_names.h"
#include "view/partition.h"

/* By task, the first implicit task that it starts, or OG_NONE. The caller frees it. */
static uint32_t *find_first_implicit_tasks(const og_dag *dag)
{
    uint32_t *first = og_alloc_none(og_task_count(dag));
    for (uint32_t task = og_task_count(dag); task-- > 0;) {
        if (og_type_of(dag, task) != OG_TASK_IMPLICIT)
            continue;
        const uint32_t parent = og_get_index(&dag->tasks.parent, task);
        if (parent != OG_NONE)
            first[parent] = task;
    }
    return first;
}

typedef struct {
    uint32_t task, node;
} team;

/* In the DAG, a team's node belongs to the task that started the team. With `credits_workers` it
 * goes to the team's first implicit task, since the tables count its work for the implicit tasks.
 */
static og_view *tree_of_tasks(og_view *base, bool credits_workers)
{
    og_partition partition = {.merge_kind = OG_MERGE_BY_TASK};
    uint32_t *supernode_of_task = og_alloc_none(og_task_count(base->dag));
    uint32_t *first_implicit = credits_workers ? find_first_implicit_tasks(base->dag) : NULL;
    OG_ARRAY(team) teams = {0};
    for (uint32_t node = 0; node < og_view_size(base); node++) {
        uint32_t task = og_get_index(&base->forest->task, node);
        if (first_implicit && og_kind_of(base->forest, node) == OG_NODE_TEAM &&
            first_implicit[task] != OG_NONE) {
            task = first_implicit[task];
            if (!teams.count || OG_LAST(teams).task != task)
                OG_PUSH(teams, (team){task, OG_MIN(supernode_of_task[task], partition.count)});
        }
        og_add_to_supernode(&partition, &supernode_of_task[task]);
    }
    OG_FREE(first_implicit, supernode_of_task);
    og_view *tree = og_contract(base, &partition);
    og_forest *forest = &tree->own_forest;
    OG_EACH (each, teams) {
        og_set_index(&forest->task, each->node, each->task);
        og_set_index(&forest->site, each->node, og_get_index(&base->dag->tasks.site, each->task));
        og_set_kind(forest, each->node, OG_NODE_THREAD);
        og_edit_summary(tree, each->node)->has_many_tasks = true;
    }
    free(teams.items);
    return tree;
}

og_view *og_creation_tree(og_view *base)
{
    return tree_of_tasks(base, false);
}

og_view *og_dependence_graph(og_view *base)
{
    const og_forest *forest = base->forest;
    og_partition partition = {.merge_kind = OG_MERGE_BY_TASK, .keeps_dependences = true};
    uint32_t *supernode_of_task = og_alloc_none(og_task_count(base->dag));
    for (uint32_t node = 0; node < og_view_size(base); node++) {
        const uint32_t task = og_get_index(&forest->task, node);
        const og_node_kind kind = og_kind_of(forest, node);
        uint32_t own = OG_NONE;
        if (kind == OG_NODE_DEPENDENCE_SET)
            og_add_to_supernode(&partition, &own);
        else if (og_task_types[og_type_of(base->dag, task)].has_construct &&
                 og_type_of(base->dag, task) != OG_TASK_THREAD)
            og_add_to_supernode(&partition, &supernode_of_task[task]);
        else
            og_append_index(&partition.supernode_of, OG_NONE);
    }
    free(supernode_of_task);
    if (!partition.count) {
        og_column_free(&partition.supernode_of);
        return og_creation_tree(base);
    }
    og_view *view = og_contract(base, &partition);
    og_note_operation(view, OG_OP_DEPENDENCES, 0);
    return view;
}

typedef struct {
    uint64_t work_ns;
    uint32_t number;
} construct;

typedef OG_ARRAY(construct) constructs;

OG_COMPARATOR(compare_heaviest_first, construct, OG_DESCENDING(work_ns), OG_ASCENDING(number))

/* Returns each node's construct. */
static og_column number_constructs(const og_view *tree, constructs *all)
{
    const og_dag *dag = tree->dag;
    og_id_map by_site = {0};
    og_id_map by_key = {0};
    og_column numbers = {0};
    for (uint32_t node = 0; node < og_view_size(tree); node++) {
        const uint32_t site = og_get_index(&tree->forest->site, node);
        const og_task_type type = og_type_of(dag, og_get_index(&tree->forest->task, node));
        const uint64_t site_and_type = (uint64_t)(uint32_t)(site + 1) * OG_TASK_TYPE_COUNT + type;
        uint32_t number = og_id_map_get(&by_site, site_and_type);
        if (number == OG_NONE) {
            number = og_id_map_number(&by_key, og_hash(type, og_place_key_of(&dag->names, site)));
            og_id_map_intern(&by_site, site_and_type, number);
        }
        if (number >= all->count)
            OG_PUSH(*all, (construct){0, number});
        all->items[number].work_ns += og_get(&tree->forest->work_ns, node);
        og_append_index(&numbers, number);
    }
    og_id_map_free(&by_site);
    og_id_map_free(&by_key);
    return numbers;
}

/* If there are more than `max_nodes` constructs, the lightest share one supernode, which is
 * returned. Otherwise returns OG_NONE. */
static uint32_t partition_by_construct(og_partition *partition, const og_view *tree,
                                       uint64_t max_nodes)
{
    constructs all = {0};
    og_column numbers = number_constructs(tree, &all);
    OG_SORT(all, compare_heaviest_first);
    const bool has_rest = max_nodes && all.count > max_nodes;
    uint32_t *positions = og_alloc(all.count, sizeof *positions);
    for (uint32_t i = 0; i < all.count; i++)
        positions[all.items[i].number] = has_rest ? (uint32_t)OG_MIN(i, max_nodes - 1) : i;
    uint32_t *supernode_of_position = og_alloc_none(all.count);
    for (uint32_t node = 0; node < og_view_size(tree); node++)
        og_add_to_supernode(partition, &supernode_of_position[positions[og_get(&numbers, node)]]);
    const uint32_t rest = has_rest ? supernode_of_position[max_nodes - 1] : OG_NONE;
    OG_FREE(supernode_of_position, positions, all.items);
    og_column_free(&numbers);
    return rest;
}

og_view *og_construct_graph(og_view *base, uint64_t max_nodes)
{
    og_view *tree = base->is_of_constructs ? og_view_keep(base) : tree_of_tasks(base, true);
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS, .may_have_cycles = true};
    const uint32_t rest = partition_by_construct(&partition, tree, max_nodes);
    og_view *view = og_contract(tree, &partition);
    og_view_free(tree);
    view->is_of_constructs = true;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        og_set_index(&view->own_forest.scope, node, OG_NONE);
        og_summary *sum = og_edit_summary(view, node);
        if (node == rest) {
            og_set_kind(&view->own_forest, node, OG_NODE_GROUP);
            sum->branches = sum->count;
            sum->count = 1;
        }
        sum->times = sum->min_times = sum->count;
    }
    return view;
}
