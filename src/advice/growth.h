/* Which constructs have more work on more cores, beyond doubt. */
#pragma once

#include "analysis/scaling/series.h"

typedef struct {
    const og_series_row *row;
    uint64_t due_ns, work_ns; /* in the largest size: if nothing had grown, and as it is */
    bool is_repeated;         /* each thread takes about as long as the first size's did */
    uint32_t site;            /* in the DAG */
} og_grown_construct;

/* It borrows the series. */
typedef struct og_growth {
    const og_series *series;
    OG_ARRAY(og_grown_construct) list;
    /* Growth that is not in the list, since it may come from one of these. */
    uint64_t within_noise_ns, within_load_ns, within_tracer_ns;
} og_growth;

/* `dag` is that of the largest size's median run. The caller frees the list's items. */
og_growth og_find_growth(const og_series *series, const og_dag *dag);
