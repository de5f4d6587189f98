/* One task, phase or process. */
#pragma once

#include "view/view.h"

/* What a selection names in a DAG. */
typedef struct {
    const og_dag *dag;
    og_range tasks;
    const char *phase; /* or NULL */
    bool *has_scope;   /* if there is a phase; the caller frees it */
} og_choice;

/* Returns NULL or, if the selection names nothing, a message for the caller to free. */
OG_MUST_CHECK char *og_choose(og_choice *choice, const og_dag *dag, const og_selection *selection);
bool og_is_chosen(const og_choice *choice, uint32_t node);

/* Returns as og_choose. */
OG_MUST_CHECK char *og_select(og_view **view, og_view *whole, const og_selection *selection);
