#include "analysis/blocking.h"

#include "analysis/simulation/predict.h"

/* The children of a node that no wait has been put before yet, and its waits so far. */
typedef struct {
    uint32_t node;
    og_range children;
    uint64_t ns;
} delayed_node;

static void delay_children(og_weights *weights, delayed_node *self, uint64_t before_offset)
{
    const og_dag *dag = weights->dag;
    for (; self->children.first < self->children.end; self->children.first++) {
        const uint32_t strand =
            og_strand_of(&dag->forest, og_child(&dag->children, self->children.first));
        if (og_get(&dag->offset_ns, strand) >= before_offset)
            return;
        og_set(&weights->offset_ns, strand, og_get(&weights->offset_ns, strand) + self->ns);
    }
}

/* A wait at the very end of a process, as in MPI_Win_free, lasts until its partner comes, however
 * soon that is. So it never makes the run longer. */
static bool is_at_end(const og_dag *dag, size_t index, const og_mpi_wait *wait)
{
    const og_forest *forest = &dag->forest;
    const uint32_t strand = og_strand_of(forest, wait->node);
    const og_range children = og_children_at(&dag->children, wait->node);
    const uint64_t work_after = og_saturating_sub(og_get(&forest->work_ns, wait->node),
                                                  og_get(&dag->mpi_waits.offset_ns, index));
    return og_is_waiting(wait->kind) && og_origin_of(forest, strand) == OG_NONE &&
           wait->node + 2 == og_end_of(forest, strand) && children.first == children.end &&
           work_after + og_get(&forest->work_ns, wait->node + 1) < wait->ns / 10;
}

void og_add_blocking(og_weights *weights, og_wait_filter filter)
{
    const og_dag *dag = weights->dag;
    delayed_node present = {.node = OG_NONE};
    for (size_t i = 0; i < og_mpi_wait_count(dag); i++) {
        const og_mpi_wait wait = og_mpi_wait_at(dag, i);
        if (wait.has_edge || wait.node == OG_NONE || !filter.keeps(filter.data, &wait) ||
            is_at_end(dag, i, &wait))
            continue;
        if (wait.node != present.node) {
            delay_children(weights, &present, UINT64_MAX);
            present = (delayed_node){wait.node, og_children_at(&dag->children, wait.node), 0};
        }
        delay_children(weights, &present, og_get(&dag->mpi_waits.offset_ns, i));
        present.ns += wait.ns;
        og_set(&weights->work_ns, wait.node, og_get(&weights->work_ns, wait.node) + wait.ns);
    }
    delay_children(weights, &present, UINT64_MAX);
}

uint64_t og_time_with_blocking(const og_weights *weights, og_wait_filter filter)
{
    og_weights blocked = og_copy_weights(weights);
    og_add_blocking(&blocked, filter);
    const uint64_t time = og_predict_time(&blocked, OG_TRACED_THREADS, NULL);
    og_weights_free(&blocked);
    return time;
}
