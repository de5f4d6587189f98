/* The names of folded and merged nodes.
 *
 * A name lists the steps that make the node's view, and so holds whatever format, budget or layout
 * led to those. Each is a capital letter, perhaps with a number in base 36. Two digits at the end
 * tell whether the same node has been reached. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

typedef enum {
    OG_STEP_TREE = 'T',
    OG_STEP_CONSTRUCTS = 'K', /* of the tree; so many */
    OG_STEP_DEPENDENCES = 'Q',
    OG_STEP_COLLAPSE = 'C', /* in that way */
    OG_STEP_SPLIT = 'S',
    OG_STEP_DEPTH = 'D', /* twice that, plus one if the roots count */
    OG_STEP_ROWS = 'R',  /* these two are the room of the next fold */
    OG_STEP_COLUMNS = 'X',
    OG_STEP_FOLD = 'F', /* to so many nodes */
    OG_STEP_FOLD_SPARING = 'P',
    OG_STEP_OPEN = 'N', /* that node */
} og_view_step;

/* Says how a new view has been made from its base. */
void og_note_step(og_view *view, og_view_step step, uint64_t number);

static inline bool og_can_be_opened(const og_view_node *shown)
{
    return shown->node.kind == OG_NODE_GROUP || shown->summary.count > 1;
}

void og_put_fold_name(og_writer *out, const og_view *view, uint32_t node);
/* Reads the next step of a name, which must end at `end`. False if there is none. */
bool og_take_step(const char **at, const char *end, og_view_step *step, uint64_t *number);

enum {
    OG_CHECK_DIGITS = 2
};
