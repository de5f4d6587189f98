/* What the outputs of scale share. */
#pragma once

#include "analysis/scaling/ranking.h"
#include "format/scaling/scaling_output.h"

typedef struct {
    const char *key, *words, *colour;
} og_loss_look;

extern const og_loss_look og_loss_looks[OG_LOSS_COUNT];

/* notes.c: sentences, which the caller frees. */

/* What the figures and findings leave out. */
og_strings og_list_scaling_notes(const og_scaling *scaling);
/* "2.91 times as fast on 4 cores as on 1: an efficiency of 73%. Most of the rest ..." */
char *og_sum_up_scaling(const og_scaling *scaling);

/* tables.c */

/* Its cells are text from a trace, so escape them. The first row is the head. */
typedef struct {
    const char *title;
    size_t columns;
    og_strings cells;
} og_text_table;

typedef enum {
    OG_RUN_TABLE,
    OG_LOSS_TABLE,
    OG_CONSTRUCT_TABLE,
    OG_FUNCTION_TABLE,
    OG_FORECAST_TABLE,
    OG_TABLE_COUNT
} og_table_kind;

/* A table that has nothing to say has no cells. The caller frees the cells. */
og_text_table og_make_table(const og_scaling *scaling, og_table_kind kind, size_t max_rows);
/* The constructs or functions that take a notable part of some run, at most `max`. The caller frees
 * the items. */
og_ranking og_notable_rows(const og_series *series, bool are_functions, size_t max);
/* "loop solve.c:40". The caller frees it. */
char *og_label_of_row(const og_series_row *row, bool is_function);

/* plots.c */

typedef enum {
    OG_SPEEDUP_PLOT,
    OG_EFFICIENCY_PLOT,
    OG_CONSTRUCT_PLOT,
    OG_FUNCTION_PLOT,
    OG_PLOT_COUNT
} og_plot_kind;

bool og_has_plot(const og_scaling *scaling, og_plot_kind kind);
/* Writes an svg element. */
void og_put_plot(og_writer *out, const og_scaling *scaling, og_plot_kind kind);
