/* The names that --open takes, for folded and merged nodes.
 *
 * A name lists the operations that made the node's view, so the view can be made again without the
 * format, budget or layout that led to it. Each operation is a capital letter, with a number in
 * base 36 unless that is 0. Two check digits at the end show whether the same node has been
 * reached. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

typedef enum {
    OG_OP_TREE = 'T',
    OG_OP_CONSTRUCTS = 'K', /* follows OG_OP_TREE; the number is the count of nodes */
    OG_OP_DEPENDENCES = 'Q',
    OG_OP_COLLAPSE = 'C', /* the number is an og_collapsing */
    OG_OP_SPLIT = 'S',
    OG_OP_DEPTH = 'D', /* the number is twice the depth, plus one if the roots count */
    OG_OP_ROWS = 'R',  /* this and the next give the extent of the following fold */
    OG_OP_COLUMNS = 'X',
    OG_OP_FOLD = 'F', /* the number is the budget */
    OG_OP_FOLD_SPARING = 'P',
    OG_OP_AROUND = 'A', /* the number is the DAG's node times OG_VIEW_KIND_COUNT, plus the kind */
    OG_OP_OPEN = 'N',   /* the number is the node */
} og_view_operation;

/* Appends to a new view's recipe the operation that made it from its base. */
void og_note_operation(og_view *view, og_view_operation operation, uint64_t number);

static inline bool og_can_be_opened(const og_view_node *shown)
{
    return shown->node.kind == OG_NODE_GROUP || shown->summary.count > 1 ||
           shown->summary.has_many_tasks;
}

/* The first line of the node's label. The caller frees it. */
char *og_title_of(const og_view *view, uint32_t node);
void og_put_fold_name(og_writer *out, const og_view *view, uint32_t node);
/* Reads the operation at `*at`, and moves past it. False if `*at` has reached `end`. */
bool og_parse_operation(const char **at, const char *end, og_view_operation *operation,
                        uint64_t *number);

enum {
    OG_CHECK_DIGITS = 2
};

/* Makes a view of the nodes of `selected` that a node of `view` stands for. `view` must have been
 * made from `selected`. The result has no recipe of its own yet. */
og_view *og_select_members(og_view *selected, const og_view *view, uint32_t node);
/* Makes a view of the nodes of `selected` that the node called `name` stands for. Returns NULL or,
 * if no node has that name, a message for the caller to free. */
OG_MUST_CHECK char *og_open_fold(og_view **opened, og_view *selected, const char *name);
