/* Parallel regions that get fewer threads than the default. */
#include "advice/binding.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"

enum {
    /* Starting more threads would cost a shorter region much of its gain. */
    MIN_MEAN_NS = 200000
};

static const struct {
    const char *cause, *cure;
} words[OG_TEAM_LIMIT_COUNT] = {
    [OG_BY_NUM_THREADS] = {"its num_threads clause", "Remove that clause"},
    [OG_BY_IF] = {"its if clause", "Make the clause's condition true for this much work"},
    [OG_BY_EITHER_CLAUSE] = {"its if or num_threads clause",
                             "Remove that clause, or relax it for this much work,"},
    [OG_BY_CALL] = {"an earlier call of omp_set_num_threads, by the program or a library,",
                    "Restore the number of threads before this region, or remove that call,"},
    [OG_BY_ENVIRONMENT] = {"the program's own setting of OMP_NUM_THREADS", "Remove that setting"},
    [OG_BY_NESTING] = {"being nested in another parallel region",
                       "Allow nested teams, with OMP_MAX_ACTIVE_LEVELS=2, or let the outer region "
                       "run on one thread,"},
    [OG_BY_RUNTIME] = {"the runtime, which grants fewer threads than requested,",
                       "Unset OMP_THREAD_LIMIT and OMP_DYNAMIC"},
};

static void give_default_teams(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_HAS_DEFAULT_TEAM);
}

/* The tally's item is an interval, and its `other_ns` is the time of all. */
static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    (void)key;
    const og_interval *interval = &search->dag->intervals.items[sum->item];
    og_writer text = {0};
    og_put_format(&text, "%s limits this region to", words[interval->team_limit].cause);
    og_put_counted(&text, " ", og_team_size_of(search->dag, interval), "thread");
    og_put_format(&text, " where the default is %s, for %s",
                  og_grouped(interval->default_threads).text, og_duration(sum->other_ns).text);
    og_put_counted(&text, " in ", sum->count, "run");
    fix->finding.evidence = og_take_text(&text);
    fix->finding.cure = words[interval->team_limit].cure;
    fix->finding.node = interval->region;
    fix->finding.time_ns = sum->other_ns;
    fix->changes_threads = true;
}

static bool is_small(const og_dag *dag, const og_interval *interval)
{
    return interval->team_limit && og_team_size_of(dag, interval) < interval->default_threads;
}

/* The interval's time if its threads' work were shared by the default number. */
static uint64_t time_with_default(const og_dag *dag, const og_interval *interval)
{
    return og_scaled(interval->elapsed_ns,
                     og_ratio(og_team_size_of(dag, interval), interval->default_threads));
}

/* The simulation runs tasks on all threads of their process, whatever their team. So what a small
 * team costs its tasks is a part of the run's time beyond the simulation. */
static void add_loss_of_tasks(og_fix *fix, const og_search *search)
{
    const og_dag *dag = search->dag;
    const og_column *starts = &search->stats->paths->start_ns;
    uint64_t lost = 0;
    OG_EACH (interval, dag->intervals) {
        const og_range stretches = og_children_at(&dag->children, interval->start);
        if (!is_small(dag, interval) ||
            !fix->is_chosen[og_construct_at(search, dag, interval->region)] ||
            stretches.end - stretches.first == (interval->team_node != OG_NONE))
            continue;
        const uint64_t span = og_get(starts, interval->start + 1) - og_get(starts, interval->start);
        lost +=
            og_saturating_sub(interval->elapsed_ns, OG_MAX(span, time_with_default(dag, interval)));
    }
    fix->overhead_ns = og_run_sum(dag, lost) / dag->processes.count;
}

void og_propose_default_teams(og_search *search)
{
    static const og_cause cause = {OG_SMALL_TEAM,
                                   describe,
                                   give_default_teams,
                                   OG_UNNAMED_REGIONS,
                                   .pools_small_ones = true,
                                   .complete = add_loss_of_tasks};
    const og_dag *dag = search->dag;
    og_tallies tallies = og_tallies_new(og_construct_count(search));
    uint32_t process = OG_NONE;
    bool shares_cores = false;
    OG_EACH (interval, dag->intervals) {
        if (!is_small(dag, interval))
            continue;
        if (process != og_process_of(dag, interval->start)) {
            process = og_process_of(dag, interval->start);
            shares_cores = og_shares_cores_with_ranks(dag, process);
        }
        /* Ranks that would each start a thread for every core of their host do well to start fewer.
         */
        const og_process *own = &dag->processes.items[process];
        if (shares_cores && interval->default_threads == own->cores &&
            own->largest_team < own->cores)
            continue;
        og_tally_up(
            &tallies, og_construct_at(search, dag, interval->region),
            (uint32_t)(interval - dag->intervals.items),
            (og_tally){og_saturating_sub(interval->elapsed_ns, time_with_default(dag, interval)),
                       interval->elapsed_ns, .count = interval->start == interval->region});
    }
    tallies = og_sum_over_run(search, tallies);
    for (og_tally *sum = tallies.by_key; sum < tallies.by_key + tallies.key_count; sum++)
        if (sum->other_ns / OG_MAX(sum->count, 1U) < MIN_MEAN_NS)
            *sum = (og_tally){0};
    og_propose(search, &cause, tallies);
}
