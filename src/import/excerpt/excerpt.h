/* An excerpt: the records that a span of time needs, so that its model takes only that much memory.
 *
 * A path between two nodes of the span never leaves it. So it is enough to keep the tasks and teams
 * that are alive in it, their ancestors, and what each of those is in at its edges. A first pass
 * over the trace finds them, and a second hands on their records. The figures are cut exactly only
 * later, by the DAG's focus. */
#pragma once

#include "import/records/sink.h"

/* In the ticks of one process, with both ends. */
typedef struct {
    uint64_t from, to;
} og_ticks;

typedef struct {
    og_ticks kept;
    uint64_t ticks_per_second;
    bool is_placed; /* `kept` is set */
} og_excerpt_process;

typedef struct {
    /* When the task that runs at each edge last did something before it, or next does. Findings
     * name a stretch of work by what bounds it. */
    og_ticks bounds;
    uint64_t calls_ended, calls_begun; /* of MPI: before the span, and up to its end */
} og_excerpt_thread;

/* A bit for each of 64 tasks whose names follow each other. */
typedef struct {
    uint64_t has_started, has_ended; /* before the span */
    uint64_t is_kept;
    uint64_t is_named;           /* so far in the second pass */
    uint64_t is_shown, shown_by; /* by that thread, which counts from 1 */
} og_task_page;

/* The barriers of a team at which some thread is during the span. */
typedef struct {
    uint64_t first, end;
} og_kept_barriers;

/* Starts zeroed, but for the first two. */
typedef struct {
    uint64_t from_ns, to_ns; /* on the run's time axis; `to_ns` is 0 for its end */
    OG_ARRAY(og_excerpt_process) processes;
    /* The whole trace is needed: it has something that cannot be left out safely. */
    bool is_unfit;
    bool has_tasks; /* explicit ones, anywhere */

    og_id_map page_numbers;
    OG_ARRAY(og_task_page) pages;
    og_id_map team_numbers; /* of those that are kept */
    OG_ARRAY(og_kept_barriers) barriers;
    OG_ARRAY(og_excerpt_thread) threads;
    /* How long after the span those MPI calls and unnamed waits end that outlast it. Their partners
     * come about then. */
    OG_ARRAY(uint64_t) late_ends_ns;

    /* Of the last pass that has handed on records. */
    bool has_grown;     /* it has missed an ancestor, which the next pass will have */
    bool is_cut_short;  /* some process is */
    uint64_t unmatched; /* a sum of hashes, which is 0 if each MPI operation has its partners */
    uint64_t sends, receives, collectives; /* in the whole run */
} og_excerpt;

/* The sink of the first pass. A process that is not placed yet is taken to start with the first
 * one, or else with its own first record. */
og_record_sink og_survey_sink_new(og_excerpt *excerpt, og_names *names);
void og_survey_sink_free(const og_record_sink *sink);
/* The sink of the second pass, which hands the excerpt on to `next`. */
og_record_sink og_excerpt_sink_new(og_excerpt *excerpt, const og_record_sink *next);
void og_excerpt_sink_free(const og_record_sink *sink);

/* How much more is kept on each side, since the axis is known only afterwards. */
uint64_t og_margin_ns(const og_excerpt *excerpt);
/* `span` is where the span lies for that process. The first pass must follow. */
void og_place_process(og_excerpt *excerpt, uint32_t process, og_ticks span);
/* Forgets what the first pass has found, but not where the processes lie. */
void og_forget_survey(og_excerpt *excerpt);
void og_excerpt_free(og_excerpt *excerpt);

/* The rest is for this folder. */

/* Turns a thread's names of tasks into bits of pages. Starts zeroed, but for `excerpt`. */
typedef struct {
    og_excerpt *excerpt;
    uint64_t process;
    bool has_namespaces;
    OG_ARRAY(uint64_t) namespaces; /* a hash of each of the thread's */
    uint64_t last_name;            /* plus one, without the bits within its page */
    uint32_t last_page;
} og_task_finder;

void og_finder_begin_thread(og_task_finder *self);
void og_finder_add_namespace(og_task_finder *self, const og_record *record);
uint32_t og_number_page(og_task_finder *self, uint64_t name);

/* Valid until the next call. */
static OG_INLINE og_task_page *og_page_of(og_task_finder *self, uint64_t name)
{
    if ((name >> 6) + 1 != self->last_name) {
        self->last_page = og_number_page(self, name);
        self->last_name = (name >> 6) + 1;
    }
    return &self->excerpt->pages.items[self->last_page];
}

static inline uint64_t og_bit_of(uint64_t name)
{
    return (uint64_t)1 << name % 64;
}

static inline uint64_t og_key_of_team(const og_task_finder *self, uint64_t team)
{
    return og_hash(self->process + 1, team);
}

og_kept_barriers *og_keep_team(const og_task_finder *self, uint64_t team);
/* Whether the record's field is the name of a task. */
bool og_names_task(og_record_kind kind);
bool og_names_other_task(og_record_kind kind);
bool og_is_unnamed_wait(const og_record *record);
uint64_t og_ns_to_ticks(uint64_t ns, uint64_t ticks_per_second);
