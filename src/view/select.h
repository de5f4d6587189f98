/* Selects a part of a run: --task, --phase and --process. */
#pragma once

#include "view/view.h"

/* A selection, resolved to the tasks and scopes of one DAG. */
typedef struct {
    const og_dag *dag;
    og_range tasks;
    const char *phase; /* or NULL */
    bool *has_scope;   /* by scope, if a phase is selected; the caller frees it */
} og_choice;

/* Returns NULL or, if the selection names nothing, a message for the caller to free. */
OG_MUST_CHECK char *og_choose(og_choice *choice, const og_dag *dag, const og_selection *selection);
bool og_is_chosen(const og_choice *choice, uint32_t node);

/* Makes the view of a selection. Returns as og_choose does. */
OG_MUST_CHECK char *og_select(og_view **view, og_view *whole, const og_selection *selection);
