/* The search for findings, as the causes of lost time see it.
 *
 * A cause is a function that adds up evidence in tallies, one for each key; a key is usually a
 * construct. og_propose makes a fix for each of the heaviest keys. findings.c then simulates the
 * fixes, and reports those that gain enough. */
#pragma once

#include "advice/findings.h"

typedef struct og_search og_search;

/* Applies a fix to the weights, at the keys that are chosen. The weights may be those of an edited
 * DAG, so use `weights->dag`, and not `search->dag`, for nodes. */
typedef void og_reweigh(og_weights *weights, const og_search *search, const bool *is_chosen);

/* How a fix's `overhead_ns` counts towards its gain, beside the gain that is simulated. */
typedef enum {
    OG_BESIDE_SIMULATED_GAIN, /* gain = simulated + overhead */
    OG_WITH_SIMULATED_GAIN,   /* gain = max(simulated, overhead) */
    OG_UP_TO_SIMULATED_GAIN,  /* gain = simulated + min(simulated, overhead) */
} og_claim;

typedef struct {
    og_finding finding;
    og_edits edits;
    og_reweigh *reweigh; /* or NULL */
    bool *is_chosen;     /* by key */
    uint64_t evidence_ns;
    uint64_t sure_ns;          /* a gain that needs no simulation */
    uint64_t max_simulated_ns; /* a limit to the gain, if `reweigh` supposes too much; or 0 */
    /* How much of the run's time beyond the simulation the fix would save. */
    uint64_t overhead_ns;
    og_claim claim;
    /* The share of all that which is no gain: the cure gives it up or cannot reach it, or it is the
     * recorder's own cost. */
    double cost_share;
    bool omits_recorder;  /* the cause has taken off the recorder's cost itself */
    bool is_last_resort;  /* it is tried only if the other fixes leave threads idle */
    bool changes_threads; /* or processes, each of which is supposed to have a core */
} og_fix;

/* A group of ranks, and the receives and collectives that all of them make equally often and in the
 * same order. Between two such calls, all are in the same part of the program. */
typedef struct {
    bool *is_member; /* by process */
    bool *ends_step; /* by construct */
    /* By construct: itself or, if the members come to its place from different callers, the place.
     */
    uint32_t *keys;
    uint32_t count;
    bool has_calls; /* some member makes a receive or a collective, shared or not */
} og_peers;

struct og_search {
    const og_baseline *baseline;
    const og_dag *dag;
    const og_stats *stats;
    og_weights weights;   /* without the preempted time */
    uint32_t *constructs; /* read it with og_construct_of */
    uint32_t *places;     /* by construct: the first that differs from it only in its callers */
    uint64_t min_gain_ns;
    uint64_t oversubscribed_ns; /* the gain of that finding, or 0 */
    /* The most that could be gained by keeping all threads busy: within each process, and if work
     * could also move between processes. */
    uint64_t idle_ns, idle_of_all_ns;
    OG_ARRAY(og_peers) peers;
    OG_ARRAY(og_fix) fixes;
    og_stretch_rows stretches;
    const void *evidence; /* what a cause keeps for its `describe` while it proposes */
    og_strings *cures;    /* those that are no constants */
};

/* A construct is all the sites of one directive or call; each process has a site of its own for it.
 * Its key is its first site plus one. OG_NONE has the key 0, and all are below og_construct_count.
 */
static OG_INLINE uint32_t og_construct_of(const og_search *search, uint32_t site)
{
    return site >= search->dag->names.sites.count ? 0 : search->constructs[site + 1];
}

static inline uint32_t og_construct_count(const og_search *search)
{
    return (uint32_t)search->dag->names.sites.count + 1;
}

static OG_INLINE uint32_t og_construct_at(const og_search *search, const og_dag *dag, uint32_t node)
{
    return og_construct_of(search, og_get_index(&dag->forest.site, node));
}

/* The number of threads that a process is simulated with. */
uint64_t og_threads_of(const og_search *search, uint32_t process);

typedef struct {
    uint64_t ns;       /* the time lost, which ranks the keys; no gain is much greater */
    uint64_t other_ns; /* a second sum, for the cause's own use */
    uint64_t count;
    uint64_t heaviest_ns;
    uint32_t item; /* what the largest addition was about; usually a node */
    uint32_t site; /* the item's site, where a cause needs it */
} og_tally;

typedef struct {
    og_tally *by_key;
    size_t key_count;
    bool *has_item; /* by key: the item is this shard's. NULL if all shards know all items. */
} og_tallies;

og_tallies og_tallies_new(size_t key_count);
/* Adds up the tallies that each shard has made of its own nodes. Only the shard that has a key's
 * item then describes the fix, and the others get its words. */
og_tallies og_sum_over_run(const og_search *search, og_tallies tallies);

static OG_INLINE void og_tally_up(const og_tallies *tallies, size_t key, uint32_t item,
                                  og_tally added)
{
    og_tally *sum = &tallies->by_key[key];
    if (added.ns > sum->heaviest_ns || !sum->count) {
        sum->heaviest_ns = added.ns;
        sum->item = item;
    }
    sum->ns += added.ns;
    sum->other_ns += added.other_ns;
    sum->count += added.count;
}

typedef struct {
    og_finding_kind kind;
    /* Fills in the fix's finding (site, name, node, evidence and cure), and any edits. `key` is the
     * heaviest of the chosen keys, and `sum` adds up their tallies. */
    void (*describe)(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum);
    og_reweigh *reweigh;
    /* For a cause whose keys are constructs: what to call one that has no name, such as "(locks)".
     * The finding's site and name are then filled in. With NULL, `describe` must do that. */
    const char *unnamed;
    bool pools_small_ones; /* the keys that are too light for a fix of their own get one together */
    bool is_last_resort;
    /* For a cause that pools, and whose keys are not just constructs: a key's site, or OG_NONE. */
    uint32_t (*site_of_key)(const og_search *search, uint32_t key);
    /* NULL, or what adds to the described fix from all shards' nodes. */
    void (*complete)(og_fix *fix, const og_search *search);
} og_cause;

/* Proposes a fix for each of the heaviest keys that could gain enough. Frees the tallies. */
void og_propose(og_search *search, const og_cause *cause, og_tallies tallies);

/* These two apply to all sites of the chosen constructs. */
void og_edit_chosen(og_fix *fix, const og_search *search, og_edit edit);
void og_relax_chosen(og_weights *weights, const og_search *search, const bool *is_chosen,
                     og_relaxation relaxation);
/* The number with only its first digit kept, for a figure that is no more than a suggestion. */
static inline uint64_t og_leading_digit(uint64_t number)
{
    uint64_t unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    return number / unit * unit;
}

/* Takes over a cure's text, which then lasts as long as the findings. */
const char *og_keep_cure(const og_search *search, char *cure);
/* file:line without needless folders, or else the label. The caller frees it. */
char *og_short_name(const og_search *search, uint32_t site);
/* The name of the node's task, as --what-if takes it. The caller frees it. */
char *og_name_of_task_at(const og_search *search, uint32_t node);
/* Spreads `ns` of the node's work over the threads of its process. Returns the share that stays
 * with the node; the caller must take the rest off it. */
uint64_t og_spread(og_weights *weights, const og_search *search, uint32_t node, uint64_t ns);

/* Adds work at the start of a node, before it creates any child. */
void og_put_at_start(og_weights *weights, uint32_t node, uint64_t ns);

/* How much longer the run is in the simulation with these weights, which it frees. They are a copy
 * of those of the stats, with some time added that the graph does not hold. */
uint64_t og_time_beyond_baseline(const og_search *search, og_weights *weights);

/* An explicit task that creates nothing and waits for nothing. */
static inline bool og_is_leaf(const og_dag *dag, uint32_t node)
{
    return og_kind_of(&dag->forest, node) == OG_NODE_TASK &&
           og_type_of(dag, og_get_index(&dag->forest.task, node)) == OG_TASK_EXPLICIT;
}

/* Whether the node is a step from one parallel region to the next that is too short to be worth a
 * team. */
static inline bool og_is_between_regions(const og_weights *weights, uint32_t node)
{
    const uint64_t short_ns = 10000;
    const og_forest *forest = &weights->dag->forest;
    return og_kind_of(forest, node) == OG_NODE_PARALLEL_END &&
           og_next_on_strand(forest, node) != OG_NONE &&
           og_kind_of(forest, node + 1) == OG_NODE_PARALLEL_BEGIN &&
           og_get(&weights->work_ns, node) < short_ns;
}

/* The causes, in the order of their kinds. */
void og_propose_less_work(og_search *search);
void og_propose_default_teams(og_search *search);
void og_propose_short_tasks(og_search *search);
void og_propose_larger_chunks(og_search *search);
void og_propose_larger_messages(og_search *search);
void og_propose_small_regions(og_search *search);
void og_propose_locks(og_search *search);
void og_propose_window_locks(og_search *search);
void og_propose_deferring(og_search *search);
void og_propose_dependences(og_search *search);
void og_propose_progress(og_search *search);
void og_propose_any_order(og_search *search);
void og_propose_late_calls(og_search *search);
void og_propose_even_ranks(og_search *search);
void og_propose_even_loops(og_search *search);
void og_propose_even_threads(og_search *search);
void og_propose_creation(og_search *search);
void og_propose_faster_producers(og_search *search);
void og_propose_splitting(og_search *search);
void og_propose_waits(og_search *search);
void og_propose_no_barriers(og_search *search);
void og_propose_later_joins(og_search *search);
void og_propose_spreading(og_search *search);
/* Preemption is left out of every other simulation, so its fix is returned and not proposed. */
og_fix og_examine_preemption(const og_search *search);
/* The same for a trace that tells only how many cores there were, and not when threads lacked
 * one. */
og_fix og_count_cores(const og_search *search);
