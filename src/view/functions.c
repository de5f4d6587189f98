#include "view/functions.h"

#include <pthread.h>

/* An instrumented call of under some microseconds is mostly the cost of measuring it. So a measured
 * time counts as one sample for each of these. */
enum {
    MEASURED_NS_PER_SAMPLE = 1000
};

enum {
    MAX_NODES_WITH_ALL_TIMES = 10000
};

typedef struct {
    og_view_chain chain; /* from the view down to where the times come from */
    og_id_map numbers;
    og_function_times *times;
} summation;

bool og_has_enough_samples(const og_function_time *sum)
{
    return sum->samples + sum->measured_ns / MEASURED_NS_PER_SAMPLE >= OG_MIN_SAMPLES;
}

static void add_up(og_function_time *sum, const og_function_time *added)
{
    sum->samples += added->samples;
    sum->ns += added->ns;
    sum->measured_ns += added->measured_ns;
}

static void add_time(summation *self, og_function_time added)
{
    const uint32_t node = og_node_in_view(&self->chain, added.node);
    if (node == OG_NONE)
        return;
    const uint32_t number = og_id_map_number(&self->numbers, (uint64_t)node << 32 | added.function);
    if (number == self->times->count)
        OG_PUSH(*self->times, (og_function_time){node, .function = added.function});
    add_up(&self->times->items[number], &added);
}

static og_function_time time_of_sample(const og_samples *samples, size_t index)
{
    const og_stack_sample *sample = &samples->list.items[index];
    return (og_function_time){sample->node, og_named_function(samples, sample->frame),
                              !sample->is_measured, sample->ns,
                              sample->is_measured ? sample->ns : 0};
}

/* A whole view may have millions of nodes, and then keeps nothing of those with too few samples. */
static void add_samples(summation *self, const og_samples *samples, bool skips_sparse_nodes)
{
    for (size_t first = 0, end = 0; first < samples->list.count; first = end) {
        og_function_time sum = {.node = samples->list.items[first].node};
        for (; end < samples->list.count && samples->list.items[end].node == sum.node; end++) {
            const og_function_time each = time_of_sample(samples, end);
            add_up(&sum, &each);
        }
        if (skips_sparse_nodes && !og_has_enough_samples(&sum))
            continue;
        for (size_t i = first; i < end; i++)
            add_time(self, time_of_sample(samples, i));
    }
}

OG_COMPARATOR(compare_times, og_function_time, OG_ASCENDING(node), OG_ASCENDING(function))

/* It starts from the times of the nearest base that has them, or else from the samples. */
static og_function_times *sum_times(const og_view *view)
{
    summation self = {.times = og_alloc(1, sizeof *self.times)};
    const og_view *source = view;
    for (; source->base && !source->function_times; source = source->base)
        OG_PUSH(self.chain, source);
    if (source->base) {
        OG_EACH (each, *source->function_times)
            add_time(&self, *each);
    } else {
        add_samples(&self, &view->dag->samples,
                    !view->base && og_view_size(view) > MAX_NODES_WITH_ALL_TIMES);
    }
    OG_SORT(*self.times, compare_times);
    og_id_map_free(&self.numbers);
    free(self.chain.items);
    return self.times;
}

const og_function_times *og_function_times_of(const og_view *view)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!view->function_times) {
        pthread_mutex_lock(&lock);
        if (!view->function_times)
            ((og_view *)view)->function_times = sum_times(view);
        pthread_mutex_unlock(&lock);
    }
    return view->function_times;
}

og_heaviest og_heaviest_in_node(const og_view *view, uint32_t node)
{
    const og_function_times *times = og_function_times_of(view);
    const size_t first = OG_BINARY_SEARCH(i, 0, times->count, times->items[i].node < node);
    og_function_time sum = {0};
    size_t end = first;
    for (; end < times->count && times->items[end].node == node; end++)
        add_up(&sum, &times->items[end]);
    og_heaviest heaviest = {.ns = sum.ns};
    for (size_t i = first; i < end && og_has_enough_samples(&sum); i++)
        og_rank_function(&heaviest, times->items[i].function, times->items[i].ns);
    return heaviest;
}
