#include "analysis/compare/compare.h"

#include "analysis/compare/fingerprint.h"
#include "base/text.h"
#include "base/threads.h"

#include <inttypes.h>

/* One of the two graphs, and where the comparison stands in it. */
typedef struct {
    og_fingerprint fingerprint;
    uint32_t node, next;
    uint32_t head; /* of the strand that the comparison has last descended into */
    og_hashed_children children;
} side;

OG_COMPARATOR(compare_children, og_hashed_child, OG_ASCENDING(hash), OG_ASCENDING(head))

/* Removes the children that both lists have. */
static void cancel_equal(og_hashed_children *old, og_hashed_children *new)
{
    OG_SORT(*old, compare_children);
    OG_SORT(*new, compare_children);
    const size_t old_count = old->count;
    const size_t new_count = new->count;
    old->count = new->count = 0;
    for (size_t i = 0, j = 0; i < old_count || j < new_count;) {
        if (j == new_count || (i < old_count && old->items[i].hash < new->items[j].hash)) {
            old->items[old->count++] = old->items[i++];
        } else if (i == old_count || new->items[j].hash < old->items[i].hash) {
            new->items[new->count++] = new->items[j++];
        } else {
            i++;
            j++;
        }
    }
}

static uint32_t first_created(const og_hashed_children *children)
{
    uint32_t head = OG_NONE;
    OG_EACH (child, *children)
        head = OG_MIN(head, child->head);
    return head;
}

static void put_place(og_writer *out, const side *self)
{
    const og_dag *dag = self->fingerprint.dag;
    if (self->node == OG_NONE) {
        og_put(out, "nothing more");
        return;
    }
    if (self->node == og_node_count(&dag->forest)) {
        og_put(out, "the whole run");
        return;
    }
    const og_node node = og_node_at(&dag->forest, self->node);
    const og_task task = og_task_at(dag, node.task);
    const uint32_t position = og_get_index(&self->fingerprint.position, self->node);
    og_put_format(out, "%s of %s task %" PRIu64, og_node_kinds[node.kind].name,
                  og_task_types[task.type].name, task.id);
    if (position)
        og_put_format(out, ", step %u", position);
    if (node.site != OG_NONE) {
        og_put(out, ", at ");
        og_put_construct(out, &dag->names, node.site);
    }
    if (dag->processes.count > 1)
        og_put_format(out, ", in process %u", task.process);
}

static void put_children(og_writer *out, const side *self)
{
    const og_forest *forest = &self->fingerprint.dag->forest;
    const char *noun = "task";
    if (self->node == og_node_count(forest))
        noun = "initial task";
    else if (og_node_kinds[og_kind_of(forest, self->node)].starts_stretches)
        noun = "creating thread";
    og_put_counted(out, ", starts ", self->children.count, noun);
}

static char *describe(const side *old, const side *new, bool counts_children, const char *remark)
{
    og_writer text = {0};
    og_put(&text, "old: ");
    put_place(&text, old);
    if (counts_children)
        put_children(&text, old);
    og_put(&text, "\nnew: ");
    put_place(&text, new);
    if (counts_children)
        put_children(&text, new);
    og_put(&text, remark);
    char *result = og_copy(og_writer_text(&text));
    og_writer_finish(&text);
    return result;
}

static bool are_alike(const side *old, uint32_t old_node, const side *new, uint32_t new_node)
{
    return og_fingerprint_kind(&old->fingerprint, old_node) ==
           og_fingerprint_kind(&new->fingerprint, new_node);
}

static const char *remark_on_nodes(const side *old, const side *new)
{
    if (old->node == OG_NONE || new->node == OG_NONE)
        return "";
    const og_node_kind kind = og_kind_of(&old->fingerprint.dag->forest, old->node);
    if (og_node_kinds[kind].is_of_mpi &&
        kind == og_kind_of(&new->fingerprint.dag->forest, new->node))
        return "\nthey differ in the ranks that they communicate with";
    return "";
}

/* Goes along two strands while they agree, and down into the first children that do not. */
static char *descend(side *old, side *new)
{
    do {
        old->next = og_gather_children(&old->fingerprint, old->node, &old->children);
        new->next = og_gather_children(&new->fingerprint, new->node, &new->children);
        if (old->children.count != new->children.count)
            return describe(old, new, true, "");
        cancel_equal(&old->children, &new->children);
        /* A child's hash includes the distance to its join, so a changed node after the child
         * changes that hash too. */
        if (old->children.count && are_alike(old, old->next, new, new->next)) {
            old->next = old->head = first_created(&old->children);
            new->next = new->head = first_created(&new->children);
        }
        old->node = old->next;
        new->node = new->next;
        if (!are_alike(old, old->node, new, new->node))
            return describe(old, new, false, remark_on_nodes(old, new));
    } while (old->node != OG_NONE);
    if (old->head == OG_NONE)
        return NULL;
    old->node = old->head;
    new->node = new->head;
    return describe(old, new, false,
                    "\nthey differ in their dependences, or in what waits for them");
}

static void take_fingerprint(void *data, size_t index)
{
    side *self = &((side *)data)[index];
    self->fingerprint = og_fingerprint_of(self->fingerprint.dag);
}

char *og_first_difference(const og_dag *old, const og_dag *new)
{
    side sides[] = {{.fingerprint.dag = old, .node = og_node_count(&old->forest), .head = OG_NONE},
                    {.fingerprint.dag = new, .node = og_node_count(&new->forest), .head = OG_NONE}};
    og_parallel_for(OG_COUNT(sides), OG_COUNT(sides), take_fingerprint, sides);
    char *difference = descend(&sides[0], &sides[1]);
    for (size_t i = 0; i < OG_COUNT(sides); i++) {
        free(sides[i].children.items);
        og_fingerprint_free(&sides[i].fingerprint);
    }
    return difference;
}
