/* The settings of the caller's thread and process that a call must change, and put back. */
#pragma once

#include "base/memory.h"

#include <fenv.h>
#include <igraph.h>
#include <locale.h>
#include <signal.h>

typedef struct {
    locale_t locale, plain_locale;
    sigset_t blocked, pending;
    fenv_t floating_point;
    const igraph_attribute_table_t *attribute_table;
    igraph_error_handler_t *on_error;
    igraph_warning_handler_t *on_warning;
    igraph_fatal_handler_t *on_fatal_error;
    igraph_progress_handler_t *on_progress;
    igraph_status_handler_t *on_status;
    igraph_interruption_handler_t *on_interruption;
} og_host;

/* False, with nothing changed, for lack of memory. */
OG_MUST_CHECK bool og_borrow_host(og_host *callers);
void og_restore_host(const og_host *callers);
