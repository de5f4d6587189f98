/* Where the files of one archive are. */
#pragma once

#include "diagnostics/diagnosis.h"

/* One archive, or the remains of one. */
typedef struct {
    char *name;          /* for messages */
    char *anchor;        /* NULL if there is none */
    char *stem;          /* STEM.def and the folder STEM hold the rest */
    char *stray_events;  /* a folder that seems to be STEM under another name, or NULL */
    char *journal;       /* the folder of a recording that was not yet an archive, or NULL */
    og_diagnosis *fault; /* set if there is nothing to open, and why */
    /* Once og_identify_runs has looked: equal for the archives of one recording, and else 0. */
    uint64_t run;
    uint64_t launch; /* sets an MPI job apart from others of its size in the same folder */
    bool is_identified, is_rank;
} og_source;
