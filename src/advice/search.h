/* What the search for findings shares with the causes.
 *
 * A cause adds up its evidence under keys of its own, usually constructs, and proposes a change for
 * the heaviest. findings.c then simulates each fix. */
#pragma once

#include "advice/findings.h"

typedef struct og_search og_search;

/* Changes the weights at the keys that are chosen. They may be those of a DAG with edits. */
typedef void og_reweigh(og_weights *weights, const og_search *search, const bool *is_chosen);

/* How a fix's overhead goes with the gain that is simulated for it. */
typedef enum {
    OG_BESIDE_SIMULATED_GAIN,
    OG_WITH_SIMULATED_GAIN, /* which is a part of it */
    OG_UP_TO_SIMULATED_GAIN,
} og_claim;

typedef struct {
    og_finding finding;
    og_edits edits;
    og_reweigh *reweigh; /* or NULL */
    bool *is_chosen;     /* by key */
    uint64_t evidence_ns;
    uint64_t sure_ns; /* a gain that needs no simulation */
    /* Its claim on the time that the run took beyond the simulation. */
    uint64_t overhead_ns;
    og_claim claim;
    bool is_last_resort; /* it is tried only on what the others leave */
} og_fix;

/* Ranks, and the receives and collectives that all of them make equally often and in the same
 * order. Between two such calls, all are in the same part of the program. */
typedef struct {
    bool *is_member; /* by process */
    bool *ends_step; /* by construct */
    uint32_t count;
    bool has_calls; /* some initial task makes a receive or collective, in common or not */
} og_peers;

struct og_search {
    const og_baseline *baseline;
    const og_dag *dag;
    const og_stats *stats;
    og_weights weights;   /* without the preempted time */
    uint32_t *constructs; /* by site plus one: the first site of that construct, plus one */
    uint64_t min_gain_ns;
    /* The most that could be gained by keeping the threads of each process busy, and of all. */
    uint64_t idle_ns, idle_of_all_ns;
    OG_ARRAY(og_peers) peers;
    OG_ARRAY(og_fix) fixes;
};

/* The key of a site's construct. OG_NONE has 0, and all are below og_construct_count. */
static OG_INLINE uint32_t og_construct_of(const og_search *search, uint32_t site)
{
    if (site >= search->dag->names.sites.count)
        return 0;
    return search->constructs[site + 1];
}

static inline uint32_t og_construct_count(const og_search *search)
{
    return (uint32_t)search->dag->names.sites.count + 1;
}

static OG_INLINE uint32_t og_construct_at(const og_search *search, const og_dag *dag, uint32_t node)
{
    return og_construct_of(search, og_get_index(&dag->forest.site, node));
}

/* Those that the process is simulated with. */
uint64_t og_threads_of(const og_search *search, uint32_t process);

typedef struct {
    uint64_t ns;       /* by which the keys are ranked; no gain is much greater */
    uint64_t other_ns; /* the cause's own */
    uint64_t count;
    uint64_t heaviest_ns;
    uint32_t item; /* of the heaviest: usually a node */
    uint32_t site; /* of that, where a cause needs it */
} og_tally;

typedef struct {
    og_tally *by_key;
    size_t key_count;
} og_tallies;

og_tallies og_tallies_new(size_t key_count);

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
    /* Fills in the finding, and any edits. `key` is the heaviest of those chosen. */
    void (*describe)(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum);
    og_reweigh *reweigh;
    bool pools_small_ones; /* into one further fix */
    bool is_last_resort;
} og_cause;

/* Proposes a change for each of the heaviest keys that could gain enough. Frees the tallies. */
void og_propose(og_search *search, const og_cause *cause, og_tallies tallies);

/* For all the sites of the constructs that are chosen. */
void og_edit_chosen(og_fix *fix, const og_search *search, og_edit edit);
void og_relax_chosen(og_weights *weights, const og_search *search, const bool *is_chosen,
                     og_relaxation relaxation);
/* file:line without needless folders, or else the label. The caller frees it. */
char *og_short_name(const og_search *search, uint32_t site);
/* The caller frees it. */
char *og_name_of_task_at(const og_search *search, uint32_t node);
/* Shares so much of the node's work among the threads, and returns the part of its own. The caller
 * takes the rest off the node. */
uint64_t og_spread(og_weights *weights, const og_search *search, uint32_t node, uint64_t ns);

/* An explicit task that creates nothing and waits for nothing. */
static inline bool og_is_leaf(const og_dag *dag, uint32_t node)
{
    return og_kind_of(&dag->forest, node) == OG_NODE_TASK &&
           og_type_of(dag, og_get_index(&dag->forest.task, node)) == OG_TASK_EXPLICIT;
}

/* The causes, in the order of their kinds. */
void og_propose_short_tasks(og_search *search);
void og_propose_small_regions(og_search *search);
void og_propose_locks(og_search *search);
void og_propose_deferring(og_search *search);
void og_propose_dependences(og_search *search);
void og_propose_early_sends(og_search *search);
void og_propose_early_receives(og_search *search);
void og_propose_even_ranks(og_search *search);
void og_propose_even_loops(og_search *search);
void og_propose_creation(og_search *search);
void og_propose_splitting(og_search *search);
void og_propose_waits(og_search *search);
void og_propose_spreading(og_search *search);
/* Its change is a part of every simulation, so it is no fix like the others. */
og_fix og_examine_preemption(const og_search *search);
/* The same where a trace tells only how many cores there were, and not what that cost. */
og_fix og_count_cores(const og_search *search);
