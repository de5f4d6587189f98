/* The view of dependences: a node for each task, and only the dependences as edges. */
#include "view/fold/fold_names.h"
#include "view/partition.h"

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
        else if (og_task_types[og_type_of(base->dag, task)].has_construct)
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
