/* What `record`, the launcher and the recorder tell each other. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The folder that the recorder writes into. */
#define OG_FOLDER_VARIABLE "OTTER_GRAPH_TRACE"
#define OG_USUAL_FOLDER "trace"
#define OG_RUN_VARIABLE "OTTER_GRAPH_RUN"

/* "PATH TARGET": a file in the memory of `record`, and what that link in /proc must lead to. Each
 * process appends letters to it, which are one of these characters, a text and a zero. */
#define OG_MAILBOX_VARIABLE "OTTER_GRAPH_MAILBOX"
enum {
    OG_LETTER_OPENED = '+', /* the folder of its journal */
    OG_LETTER_FAILED = '-', /* why it is not recorded */
    OG_LETTER_WARNS = '!'   /* what its recording lacks */
};

static inline uint64_t og_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* NULL unless a launcher has started this process as one of several. */
static inline const char *og_launcher_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (getenv(variables[i]))
            return getenv(variables[i]);
    /* sbatch calls a plain batch script rank 0, though it is no step of srun's. */
    const char *rank = getenv("SLURM_PROCID");
    if (rank && strcmp(rank, "0") == 0 && !getenv("SLURM_STEP_ID"))
        return NULL;
    return rank;
}

static inline const char *og_variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return "";
    return value;
}

/* A name that the ranks of one launch agree on, and that is otherwise new. */
static inline void og_name_run(char *name, size_t size)
{
    if (og_launcher_rank())
        (void)snprintf(name, size, "%s/%s.%s", og_variable("PMIX_NAMESPACE"),
                       og_variable("SLURM_JOB_ID"), og_variable("SLURM_STEP_ID"));
    else
        (void)snprintf(name, size, "%d-%llu", (int)getpid(), (unsigned long long)og_now());
}
