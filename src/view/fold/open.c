/* Opens a folded or merged node, by replaying the operations in its name. */
#include "base/text.h"
#include "view/fold/fold.h"
#include "view/fold/fold_names.h"
#include "view/fold/surroundings.h"
#include "view/partition.h"

enum {
    MAX_NODES_WITH_EXTENT = 2000, /* folding within an extent takes quadratic time */
    MAX_STREAMED_IN_A_ROW = OG_MAX_STREAMED_VIEWS / 2
};

typedef struct {
    og_view *selected;
    og_view *view;
    og_extent extent;
    size_t operations; /* since the last OG_OP_OPEN */
} replay;

og_view *og_select_members(og_view *selected, const og_view *view, uint32_t node)
{
    const og_ranges members = og_members_of(view, node);
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS,
                              .supernode_of = og_column_of_none(og_view_size(selected))};
    OG_EACH (range, members) {
        for (uint32_t member = range->first; member < range->end; member++) {
            const uint32_t own = selected->base ? og_get_index(&selected->node_of, member) : member;
            og_set_index(&partition.supernode_of, own, partition.count++);
        }
    }
    free(members.items);
    return og_contract(selected, &partition);
}

static og_view *surround(og_view *selected, uint64_t number)
{
    const uint64_t member = number / OG_VIEW_KIND_COUNT;
    if (member >= og_node_count(&selected->dag->forest) ||
        og_node_holding(selected, (uint32_t)member) == OG_NONE)
        return NULL;
    return og_surroundings_of(selected, (uint32_t)member, number % OG_VIEW_KIND_COUNT).view;
}

static og_view *members_of(const replay *self, uint32_t node)
{
    og_view *opened = og_select_members(self->selected, self->view, node);
    free(opened->recipe);
    opened->recipe = og_copy(og_text_or(self->view->recipe, ""));
    og_note_operation(opened, OG_OP_OPEN, node);
    return opened;
}

/* Applies one operation of a name. NULL if no name that we give could have it here. */
static og_view *take(replay *self, og_view_operation operation, uint64_t number)
{
    og_view *view = self->view;
    const og_budget budget = {number, operation == OG_OP_FOLD_SPARING, .max_extent = self->extent};
    if (operation == OG_OP_OPEN)
        return number < og_view_size(view) ? members_of(self, (uint32_t)number) : NULL;
    if (view->is_of_constructs)
        return NULL;
    switch (operation) {
    case OG_OP_AROUND:
        return self->operations ? NULL : surround(view, number);
    case OG_OP_TREE:
        return self->operations ? NULL : og_creation_tree(view);
    case OG_OP_CONSTRUCTS:
        return view->rule.keeps_only_spawns ? og_construct_graph(view->base, number) : NULL;
    case OG_OP_DEPENDENCES:
        return self->operations ? NULL : og_dependence_graph(view);
    case OG_OP_COLLAPSE:
        return self->operations <= 1 && number && number < OG_COLLAPSING_COUNT
                   ? og_collapse(view, (og_collapsing)number)
                   : NULL;
    case OG_OP_SPLIT:
        return self->operations <= 1 ? og_split_evenly(view) : NULL;
    case OG_OP_DEPTH:
        return number / 2 ? og_fold_at_depth(view, number / 2, number % 2) : NULL;
    case OG_OP_FOLD:
    case OG_OP_FOLD_SPARING:
        return number && (!budget.max_extent.rows || number <= MAX_NODES_WITH_EXTENT)
                   ? og_fold(view, budget)
                   : NULL;
    default:
        return NULL;
    }
}

static bool is_called(const og_view *view, uint64_t node, const char *name)
{
    if (node >= og_view_size(view))
        return false;
    og_writer own = {0};
    og_put_fold_name(&own, view, (uint32_t)node);
    const bool is_equal = strcmp(og_writer_text(&own), name) == 0;
    og_writer_finish(&own);
    return is_equal;
}

char *og_open_fold(og_view **opened, og_view *selected, const char *name)
{
    replay self = {selected, .view = og_view_keep(selected)};
    const char *end = name + og_saturating_sub(strlen(name), OG_CHECK_DIGITS);
    bool is_found = false;
    og_view_operation operation = OG_OP_OPEN;
    uint64_t number = 0;
    for (const char *at = name; self.view && og_parse_operation(&at, end, &operation, &number);) {
        if (operation == OG_OP_ROWS || operation == OG_OP_COLUMNS) {
            *(operation == OG_OP_ROWS ? &self.extent.rows : &self.extent.columns) =
                (uint32_t)number;
            continue;
        }
        is_found = at == end && operation == OG_OP_OPEN && is_called(self.view, number, name);
        og_view *next = take(&self, operation, number);
        og_view_free(self.view);
        self = (replay){selected, next,
                        .operations = operation == OG_OP_OPEN ? 0 : self.operations + 1};
        if (next && self.operations >= MAX_STREAMED_IN_A_ROW)
            og_store_edges(next);
    }
    if (is_found) {
        *opened = self.view;
        return NULL;
    }
    og_view_free(self.view);
    return og_format(
        "there is no fold \"%s\"; copy the name from a label or a fold attribute, and give "
        "the same trace, --task, --phase and --process as for that graph",
        name);
}
