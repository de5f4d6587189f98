/* How far the work on a trace has come, for another process to show. */
#pragma once

#include <stdint.h>

typedef enum {
    OG_READING,
    OG_BUILDING,
    OG_FOLDING,
    OG_WRITING
} og_stage;

typedef struct {
    _Atomic uint64_t events;
    _Atomic uint64_t journal_bytes; /* that finishing has read */
    volatile uint64_t ranks;        /* the MPI ranks, known once the definitions are read */
    volatile uint8_t stage;
} og_progress;

/* Never NULL. A worker points it at memory that it shares with its parent. */
extern og_progress *og_current_progress;
