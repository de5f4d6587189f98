/* Where the files of one archive are. */
#pragma once

#include "diagnostics/diagnosis.h"

/* One archive, or what is left of one. */
typedef struct {
    char *name;          /* for messages */
    char *anchor;        /* NULL if there is none */
    char *stem;          /* STEM.def and the folder STEM hold the rest */
    char *stray_events;  /* a folder that seems to be STEM under another name, or NULL */
    char *journal;       /* the folder of a recording that was not yet an archive, or NULL */
    og_diagnosis *fault; /* set if there is nothing to open, and why */
    bool is_helper;      /* a plain process beside others that use OpenMP, such as their script */
    /* Set by og_identify_runs: equal for the archives of one recording, and otherwise 0. */
    uint64_t run;
    uint64_t launch; /* tells an MPI job from others of its size in the same folder */
    /* Of a plain process, which has used neither OpenMP nor MPI: its launcher's rank, and its
     * start. */
    uint64_t launcher_rank, start_time;
    bool is_identified, is_rank, is_plain;
} og_source;
