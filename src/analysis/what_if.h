/* What-ifs: the changes that a user asks about, as NAME=FACTOR or NAME=remove. A name is one that
 * the output gives to something. */
#pragma once

#include "analysis/stats.h"

/* 0 if the what-if is no NAME=FACTOR. */
double og_factor_in(const char *what_if);
bool og_is_removal(const char *what_if);

/* Adds the edits for the what-ifs that remove a wait or a dependence. Returns NULL or, if a removal
 * names nothing, a message for the caller to free. */
OG_MUST_CHECK char *og_edits_for(og_edits *edits, const og_dag *dag, const og_strings *what_ifs);
/* Applies the other what-ifs. Returns the first NAME=FACTOR that names nothing, or NULL. */
const char *og_reweigh_for(og_weights *weights, const og_strings *what_ifs);
/* A message for such a what-if, for the caller to free. */
char *og_explain_unknown_name(const og_stats *traced, const char *what_if);

/* Divides the work of a construct, a region, a loop, a task or a process by `factor`. False if
 * nothing has that name. */
OG_MUST_CHECK bool og_speed_up(og_weights *weights, const char *name, double factor);
