/* Which line to change, how, and what that will gain. docs/findings.md lists the kinds. */
#pragma once

#include "analysis/heaviest.h"
#include "analysis/ranks.h"
#include "analysis/simulation/simulation.h"
#include "diagnostics/diagnosis.h"

/* Where several kinds could explain a loss, the earliest in this list is reported. */
typedef enum {
    OG_OVERSUBSCRIBED,
    OG_WORK_INFLATION,
    OG_SMALL_TEAM,
    OG_SHORT_TASKS,
    OG_SMALL_CHUNKS,
    OG_SMALL_MESSAGES,
    OG_SMALL_REGIONS,
    OG_LOCK_CONTENTION,
    OG_UNDEFERRED_TASKS,
    OG_DEPENDENCE_CHAIN,
    OG_NO_PROGRESS,
    OG_RECEIVE_ORDER,
    OG_LATE_SENDER,
    OG_LATE_RECEIVER,
    OG_RANK_IMBALANCE,
    OG_LOOP_IMBALANCE,
    OG_THREAD_IMBALANCE,
    OG_CREATION_LOOP,
    OG_SLOW_PRODUCER,
    OG_STRAGGLER,
    OG_COSTLY_WAIT,
    OG_SERIAL_STRETCH,
    OG_FINDING_KIND_COUNT,
} og_finding_kind;

extern const char *const og_finding_kind_names[OG_FINDING_KIND_COUNT];

typedef struct {
    og_finding_kind kind;
    uint32_t site; /* the line to change, or OG_NONE */
    /* Further constructs with the same fault, the heaviest first. Each is too small for a finding
     * of its own, and the gain is that of all. They may be other callers of the same line. */
    og_indices other_sites;
    char *name;         /* as --what-if takes it */
    char *evidence;     /* a clause that says what was seen */
    const char *cure;   /* an imperative, which "to gain ..." can follow */
    bool may_be_unsafe; /* the cure removes an ordering that the program may need */
    bool overlaps;      /* the gain is what remains once the other findings are mended */
    uint64_t count, time_ns;
    uint64_t gain_ns;
    /* For a change to pthreads or processes: the cores that the gain needs, if the run had fewer.
     */
    uint64_t cores;
    og_heaviest heaviest; /* the functions of the work that it is about, where stacks tell */
    /* The DAG's node that shows the fault best; docs/report.md says which. OG_NONE in a shard, for
     * work that grows between runs, and if the trace cannot tell. */
    uint32_t node;
} og_finding;

/* The stretches of the critical path, in which one thread works alone, that end in one way. */
typedef struct {
    uint32_t site; /* the line to change, as in a finding */
    char *bounds;  /* "from ... to ...", of the longest */
    uint64_t count, ns;
    og_heaviest heaviest;
} og_stretch_row;

typedef OG_ARRAY(og_stretch_row) og_stretch_rows;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_finding) list; /* the largest gain first */
    og_stretch_rows stretches; /* the longest first */
    og_strings notes;          /* sentences on what the findings leave unexplained */
    og_strings cures;          /* those that came from another shard */
    uint64_t whole_ns;         /* the time that the gains are a part of */
} og_findings;

/* The run that findings propose changes to. All that it points to is borrowed. */
typedef struct {
    const og_stats *stats;
    const og_ranks *ranks;
    const og_heaviest_table *heaviest;
    uint64_t cores;             /* of each process, or OG_TRACED_THREADS */
    uint64_t simulated_ns;      /* on those cores, with the weights of the stats */
    const og_strings *what_ifs; /* that those weights have */
    const og_diagnosis *diagnosis;
    const struct og_growth *growth; /* since a run on fewer cores, or NULL */
    uint64_t unpreempted_ns; /* `simulated_ns` without preempted time; 0 if it is not known yet */
} og_baseline;

/* If so, the time that the run took beyond the simulation can be put down to a cause. */
static inline bool og_is_as_traced(const og_baseline *baseline)
{
    return baseline->cores == OG_TRACED_THREADS && !baseline->what_ifs->count;
}

og_findings og_list_findings(const og_baseline *baseline);
void og_findings_free(og_findings *findings);
