/* Threads that are bound to fewer cores than there are, and ranks that are bound to the same ones.
 */
#pragma once

#include "advice/search.h"

/* Adds to the fix for preemption what the trace tells of the cores, with the cure that fits.
 * `gain_ns` is what a core for each thread would gain. */
void og_fit_to_binding(og_fix *fix, const og_search *search, uint64_t gain_ns);
/* A sentence on a binding that leaves cores unused, or NULL. With `has_finding`, it leaves out what
 * og_fit_to_binding says. The caller frees it. */
char *og_note_binding_of(const og_dag *dag, bool has_finding);
/* Whether the process is a rank that may run on all cores of its host, as may other ranks. */
bool og_shares_cores_with_ranks(const og_dag *dag, uint32_t process);
