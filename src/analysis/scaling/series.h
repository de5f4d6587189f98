/* Runs of one program on several numbers of cores. Each run is boiled down to a few figures and
 * tables as it is added, so that only one DAG is in memory at a time. */
#pragma once

#include "analysis/scaling/parts.h"
#include "diagnostics/diagnosis.h"

/* Why more cores do less than they might. */
typedef enum {
    OG_LOST_SERIAL,
    OG_LOST_IMBALANCE,
    OG_LOST_WAITING,
    OG_LOST_RUNTIME,
    OG_LOST_GROWN_WORK,
    OG_LOST_PREEMPTED,
    OG_LOSS_COUNT
} og_loss;

/* What only the command that has made a run can know. Zeroed for any other trace. */
typedef struct {
    uint64_t cores;    /* that were asked for */
    uint64_t alone_ns; /* the time of the program without the recorder, or 0 */
} og_run_facts;

typedef struct {
    char *path;
    char *command; /* NULL if it is unknown */
    char *producer;
    og_run_facts told;
    uint64_t cores, processes, threads;
    uint64_t ranks;         /* 0 without MPI */
    uint64_t allowed_cores; /* 0 if it is unknown */
    uint64_t tasks, regions;
    uint64_t elapsed_ns, work_ns, preempted_ns, blocked_ns;
    uint64_t set_up_ns; /* in MPI_Init and MPI_Finalize, and while ranks start */
    /* On its own threads, without preemption; 0 if the trace allows no simulation. */
    uint64_t simulated_ns;
    uint64_t load_ns;        /* by how much a lack of cores has lengthened the run */
    uint64_t tracer_ns;      /* the same for the tracer: an estimate from the number of events */
    uint64_t uncontended_ns; /* the longest that locks at one place are held with nobody waiting */
    bool is_recorded, is_cut_short;
    /* Cores times elapsed time. The entry for grown work has all the work. */
    double core_ns[OG_LOSS_COUNT];
} og_series_run;

/* A part, a construct, a function or a line. */
typedef struct {
    uint64_t key;
    og_part_kind kind;
    uint64_t line_key; /* 0 without a site */
    bool has_line;     /* and not only a name */
    char *name;        /* these are NULL for parts and lines */
    char *place, *module;
    og_strings callers;
    og_measures *by_run; /* zeroed where a run lacks it */
} og_series_row;

typedef struct {
    OG_ARRAY(og_series_row) rows;
    og_id_map by_key;
} og_series_table;

/* The repeats on one number of cores. */
typedef struct {
    uint64_t cores;
    og_indices runs;             /* the shortest first */
    const og_series_run *median; /* of an even number, the shorter of the middle two */
    uint64_t alone_ns;           /* the median without the recorder, or 0 */
    double speedup, efficiency;  /* against the first size */
    double lost[OG_LOSS_COUNT];  /* these and the efficiency add up to 1 */
} og_size;

/* Set the first two fields, and zero the rest. */
typedef struct {
    size_t run_count;
    bool is_weak; /* the work is meant to grow with the cores */
    OG_ARRAY(og_series_run) runs;
    og_series_table parts, constructs, functions, lines;
    OG_ARRAY(og_size) sizes; /* the smallest first */
} og_series;

/* The DAG must have been built with `divides_thread_time` and `times_calls`. */
void og_add_run(og_series *series, const char *path, const og_dag *dag,
                const og_diagnosis *diagnosis, og_run_facts told);
/* Once all runs are added. Returns NULL or, if they cannot be compared, a message for the caller to
 * free. */
OG_MUST_CHECK char *og_compare_runs(og_series *series, bool is_of_one_command);
void og_series_free(og_series *series);

/* NULL if no run has it. */
const og_series_row *og_find_row(const og_series_table *table, uint64_t key);
/* The key among the lines for the samples of a construct whose place is `line`. */
uint64_t og_key_of_line_in(const og_names *names, uint64_t construct_key, uint32_t line);

/* A figure over the repeats of a size. */
typedef struct {
    uint64_t least, median, most;
} og_spread_of_runs;

og_spread_of_runs og_over_repeats(const og_size *size, const og_series_row *row,
                                  og_measure measure);

static inline uint64_t og_median_of(const og_size *size, const og_series_row *row,
                                    og_measure measure)
{
    return og_over_repeats(size, row, measure).median;
}

static inline double og_cores_over_first(const og_series *series, uint64_t cores)
{
    return og_ratio(cores, series->sizes.items[0].cores);
}

/* The speed-up of a time on so many cores over `first_ns` on the first size. In weak scaling, it
 * counts the greater work. */
static inline double og_speedup_of(const og_series *series, uint64_t first_ns, uint64_t cores,
                                   uint64_t ns)
{
    return og_ratio(first_ns, ns) * (series->is_weak ? og_cores_over_first(series, cores) : 1);
}

/* The work that a construct would have at that size if none of it had grown. */
uint64_t og_due_work_ns(const og_series *series, const og_size *size, const og_series_row *row);
/* Whether the program was also timed alone. On a loaded machine that tells nothing. */
bool og_knows_tracer(const og_size *size);
/* By how much the tracer has lengthened the median run: measured if possible, or else estimated. */
uint64_t og_tracer_ns(const og_size *size);
/* Whether so much of a run is more than a measurement can bear. */
bool og_spoils(const og_series_run *run, uint64_t ns);
/* The longest repeat less the shortest, over the median. */
double og_spread_of(const og_series *series, const og_size *size);
