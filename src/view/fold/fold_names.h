/* The names of folded and merged nodes.
 *
 * A name lists the operations that make the node's view, and so holds whatever format, budget or
 * layout led to those. Each is a capital letter, perhaps with a number in base 36. Two digits at
 * the end tell whether the same node has been reached. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

typedef enum {
    OG_OP_TREE = 'T',
    OG_OP_CONSTRUCTS = 'K', /* of the tree; so many */
    OG_OP_DEPENDENCES = 'Q',
    OG_OP_COLLAPSE = 'C', /* in that way */
    OG_OP_SPLIT = 'S',
    OG_OP_DEPTH = 'D', /* twice that, plus one if the roots count */
    OG_OP_ROWS = 'R',  /* these two are the extent of the next fold */
    OG_OP_COLUMNS = 'X',
    OG_OP_FOLD = 'F', /* to so many nodes */
    OG_OP_FOLD_SPARING = 'P',
    OG_OP_OPEN = 'N', /* that node */
} og_view_operation;

/* Says how a new view has been made from its base. */
void og_note_operation(og_view *view, og_view_operation operation, uint64_t number);

static inline bool og_can_be_opened(const og_view_node *shown)
{
    return shown->node.kind == OG_NODE_GROUP || shown->summary.count > 1;
}

void og_put_fold_name(og_writer *out, const og_view *view, uint32_t node);
/* Reads the next operation of a name, which must end at `end`. False if there is none. */
bool og_parse_operation(const char **at, const char *end, og_view_operation *operation,
                        uint64_t *number);

enum {
    OG_CHECK_DIGITS = 2
};
