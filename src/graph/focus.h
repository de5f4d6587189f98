/* The focus: the part of a run that figures are wanted for, such as a phase or a span of time.
 *
 * A DAG that is built with a focus is narrowed. It has all its nodes, but only the chosen part has
 * work. Its times are on a narrow clock, which stands still outside the time windows in which that
 * part runs, in any process. */
#pragma once

#include "model/model.h"

typedef struct {
    bool has_task, has_process;
    uint64_t task, process;
    const char *phase; /* or NULL */
} og_selection;

/* A span of time, in the ticks of its process. */
typedef struct {
    uint64_t from, to;
    uint64_t before; /* the length of the process's earlier windows */
    uint32_t process;
    uint64_t start_ns; /* where it begins on the time axis of the chosen part */
} og_window;

typedef OG_ARRAY(og_window) og_windows;

/* Zeroed, it is the whole run. */
typedef struct {
    og_selection selection;
    uint64_t from_ns, to_ns; /* on the run's time axis; `to_ns` is 0 for its end */
} og_focus;

static inline bool og_selects_part(const og_selection *selection)
{
    return selection->has_task || selection->has_process || selection->phase;
}

static inline bool og_is_narrowed(const og_focus *focus)
{
    return og_selects_part(&focus->selection) || focus->from_ns || focus->to_ns;
}

/* When a task or a phase runs is known only once a DAG has been built. */
static inline bool og_needs_windows(const og_focus *focus)
{
    return focus->selection.has_task || focus->selection.phase;
}

/* Extends the last window, if the added one touches it. */
void og_add_window(og_windows *windows, og_window added);
/* Sorts them by process and time, joins those that overlap, and sets `before`. */
void og_merge_windows(og_windows *windows);

/* The window of a process that lies within the focus's times. `from` is after `to` if none does. */
og_window og_bounds_of(const og_focus *focus, const og_model *model, uint32_t process);
/* Takes merged windows. Gives each process that has any those of all processes, as far as it runs
 * in them, so that all narrow clocks stop and go together. */
void og_share_windows(og_windows *windows, const og_model *model);

/* The merged windows of one process. */
typedef struct {
    const og_window *first, *end;
} og_narrow_clock;

og_narrow_clock og_narrow_clock_of(const og_windows *windows, uint32_t process);
/* How many ticks of the clock's windows have passed at `time`. */
uint64_t og_narrow_time(og_narrow_clock clock, uint64_t time);
bool og_is_in_window(og_narrow_clock clock, uint64_t time);
