#include "view/fold/open.h"

#include "base/text.h"
#include "view/fold/fold.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

enum {
    MAX_NODES_WITH_ROOM = 2000, /* that takes quadratic time */
    MAX_PASSING_STAGES = OG_MAX_STAGES / 2
};

typedef struct {
    og_view *selected;
    og_view *view;
    og_extent room;
    size_t steps; /* since the last opening */
} replay;

static og_view *members_of(const replay *self, uint32_t node)
{
    const og_ranges members = og_members_of(self->view, node);
    og_partition partition = {.meaning = OG_CLASSES_REPEAT,
                              .class_of = og_column_of_none(og_view_size(self->selected))};
    OG_EACH (range, members) {
        for (uint32_t member = range->first; member < range->end; member++) {
            const uint32_t own =
                self->selected->base ? og_get_index(&self->selected->node_of, member) : member;
            og_set_index(&partition.class_of, own, partition.count++);
        }
    }
    free(members.items);
    og_view *opened = og_contract(self->selected, &partition);
    free(opened->recipe);
    opened->recipe = og_copy(og_text_or(self->view->recipe, ""));
    og_note_step(opened, OG_STEP_OPEN, node);
    return opened;
}

/* NULL for a step that no view of ours would take here. */
static og_view *take(replay *self, og_view_step step, uint64_t number)
{
    og_view *view = self->view;
    const og_budget budget = {number, step == OG_STEP_FOLD_SPARING, self->room};
    if (step == OG_STEP_OPEN)
        return number < og_view_size(view) ? members_of(self, (uint32_t)number) : NULL;
    if (view->is_of_constructs)
        return NULL;
    switch (step) {
    case OG_STEP_TREE:
        return self->steps ? NULL : og_creation_tree(view);
    case OG_STEP_CONSTRUCTS:
        return view->rule.keeps_only_spawns ? og_construct_graph(view->base, number) : NULL;
    case OG_STEP_DEPENDENCES:
        return self->steps ? NULL : og_dependence_graph(view);
    case OG_STEP_COLLAPSE:
        return self->steps <= 1 && number && number < OG_COLLAPSING_COUNT
                   ? og_collapse(view, (og_collapsing)number)
                   : NULL;
    case OG_STEP_SPLIT:
        return og_view_size(view) == og_strand_count(view->forest) ? og_split_evenly(view) : NULL;
    case OG_STEP_DEPTH:
        return number / 2 ? og_fold_at_depth(view, number / 2, number % 2) : NULL;
    case OG_STEP_FOLD:
    case OG_STEP_FOLD_SPARING:
        return number && (!budget.max_room.rows || number <= MAX_NODES_WITH_ROOM)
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
    const char *end = name + og_excess(strlen(name), OG_CHECK_DIGITS);
    bool is_found = false;
    og_view_step step = OG_STEP_OPEN;
    uint64_t number = 0;
    for (const char *at = name; self.view && og_take_step(&at, end, &step, &number);) {
        if (step == OG_STEP_ROWS || step == OG_STEP_COLUMNS) {
            *(step == OG_STEP_ROWS ? &self.room.rows : &self.room.columns) = (uint32_t)number;
            continue;
        }
        is_found = at == end && step == OG_STEP_OPEN && is_called(self.view, number, name);
        og_view *next = take(&self, step, number);
        og_view_free(self.view);
        self = (replay){selected, next, .steps = step == OG_STEP_OPEN ? 0 : self.steps + 1};
        if (next && self.steps >= MAX_PASSING_STAGES)
            og_connect(next, NULL);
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
