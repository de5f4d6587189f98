/* A task that creates others more slowly than the threads can run them. */
#include "advice/gaps.h"
#include "advice/search.h"

enum {
    MIN_IN_CREATION_LOOP = 3,
    LONG = 3 /* times the mean gap */
};

/* A gap belongs to a loop that creates tasks only if it is within these limits. So a long stretch
 * of other work before or between the creations is left out. */
typedef struct {
    uint64_t first_ns, other_ns;
} gap_limits;

static gap_limits limits_of(const og_dag *dag, og_gaps in)
{
    const uint32_t children = og_children_left(&in);
    if (children < MIN_IN_CREATION_LOOP)
        return (gap_limits){0};
    uint64_t between = 0;
    for (og_gap gap; og_next_gap(&in, &gap);) {
        /* No work can be moved into a kernel. */
        if (gap.after != OG_NONE && og_kind_of(&dag->forest, gap.after) == OG_NODE_DEVICE)
            return (gap_limits){0};
        if (gap.before != OG_NONE && gap.after != OG_NONE)
            between += gap.ns;
    }
    return (gap_limits){LONG * between / (children - 1), between - between / 4};
}

static bool is_in_creation_loop(const og_gap *gap, gap_limits limits)
{
    if (gap->before == OG_NONE)
        return gap->after != OG_NONE && gap->ns <= limits.first_ns;
    return gap->after != OG_NONE && gap->ns <= limits.other_ns;
}

static void move_into_children(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    for (uint32_t node = 0; node < og_node_count(&weights->dag->forest); node++) {
        og_gaps in = og_gaps_of(weights, node);
        const gap_limits limits = limits_of(weights->dag, in);
        for (og_gap gap; limits.other_ns && og_next_gap(&in, &gap);) {
            if (is_in_creation_loop(&gap, limits) &&
                is_chosen[og_construct_at(search, weights->dag, gap.after)]) {
                og_put_at_start(weights, gap.after, gap.ns);
                gap.ns = 0;
            }
            og_set_gap(weights, &in, gap.ns);
        }
    }
}

/* The tally's item is the creator's node. */
static void describe_creation(og_fix *fix, const og_search *search, uint32_t key,
                              const og_tally *sum)
{
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->node = sum->item;
    found->name = og_name_of_task_at(search, sum->item);
    found->evidence =
        og_format("creating %s tasks one by one takes %s, too slow to keep the threads busy",
                  og_grouped(sum->count).text, og_duration(sum->ns).text);
    found->cure =
        "Move the work before each creation into the task, or create the tasks in parallel,";
}

void og_propose_creation(og_search *search)
{
    static const og_cause cause = {OG_CREATION_LOOP, describe_creation, move_into_children,
                                   .pools_small_ones = true};
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (size_t i = 0; i < search->stats->segment_count; i++) {
        const uint32_t node = og_get_index(&search->stats->path, i);
        og_gaps in = og_gaps_of(&search->weights, node);
        const gap_limits limits = limits_of(search->dag, in);
        for (og_gap gap; limits.other_ns && og_next_gap(&in, &gap);)
            if (gap.after != OG_NONE)
                og_tally_up(&tallies, og_construct_at(search, search->dag, gap.after), node,
                            (og_tally){is_in_creation_loop(&gap, limits) * gap.ns, .count = 1});
    }
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}
