/* The file in which scale notes, beside a trace, what the trace cannot say. */
#pragma once

#include "analysis/scaling/series.h"

enum {
    OG_MAX_CORES_ASKED = 1 << 20
};

typedef enum {
    OG_NOT_OF_SCALE,
    OG_RUN_BEGUN, /* it has failed, was killed, or still runs */
    OG_RUN_DONE
} og_run_state;

/* Returns 0 or an errno. */
OG_MUST_CHECK int og_write_run_file(const char *folder, og_run_state state, og_run_facts facts);
/* `facts` are zeroed unless the run is done. */
og_run_state og_read_run_file(const char *folder, og_run_facts *facts);
