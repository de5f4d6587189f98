/* What `record`, the launcher and the recorder tell each other. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The folder that the recorder writes into. */
#define OG_FOLDER_VARIABLE "OTTER_GRAPH_TRACE"
#define OG_USUAL_FOLDER "trace"
#define OG_RECORDER_FILE "libotter-graph-record.so"
#define OG_RUN_VARIABLE "OTTER_GRAPH_RUN"
#define OG_MAX_SIZE_VARIABLE "OTTER_GRAPH_MAX_SIZE"
#define OG_SAMPLE_RATE_VARIABLE "OTTER_GRAPH_SAMPLE_RATE"

static inline uint64_t og_read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t og_now(void)
{
    return og_read_clock(CLOCK_MONOTONIC);
}

static inline const char *og_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* NULL unless a known launcher has started this process as one of several. This only names folders
 * and groups programs that do not use MPI: where MPI gives a rank, that counts. */
static inline const char *og_launcher_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "PALS_RANKID", "FLUX_TASK_RANK"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (getenv(variables[i]))
            return getenv(variables[i]);
    /* Slurm also calls a batch script rank 0, and every command in the shell of srun --pty. */
    const char *rank = getenv("SLURM_PROCID");
    if (rank && strcmp(rank, "0") == 0 &&
        (!getenv("SLURM_STEP_ID") || strcmp(og_variable("SLURM_STEP_NUM_TASKS"), "1") == 0))
        return NULL;
    return rank;
}

/* The prefix of a name that all ranks of one job have, and no other job. */
#define OG_UNIQUE_JOB_PREFIX "job "

/* The launcher's name for the job. Slurm's step is no unique name: under mpirun, the ranks on the
 * first node are in no step, and the others are. */
static inline void og_name_launch(char *name, size_t size)
{
    static const char *const variables[] = {"PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID"};
    const char *job = "";
    for (size_t i = 0; i < sizeof variables / sizeof *variables && !*job; i++)
        job = og_variable(variables[i]);
    if (*job)
        (void)snprintf(name, size, OG_UNIQUE_JOB_PREFIX "%s", job);
    else
        (void)snprintf(name, size, "step %s.%s", og_variable("SLURM_JOB_ID"),
                       og_variable("SLURM_STEP_ID"));
}

static inline bool og_is_unique_job_name(const char *name)
{
    return strncmp(name, OG_UNIQUE_JOB_PREFIX, strlen(OG_UNIQUE_JOB_PREFIX)) == 0;
}

static inline void og_name_uniquely(char *name, size_t size)
{
    (void)snprintf(name, size, "%d-%llu", (int)getpid(), (unsigned long long)og_now());
}

/* The run's name. The ranks of a known launcher agree on it; any other process gets a new one. */
static inline void og_name_run(char *name, size_t size)
{
    if (og_launcher_rank())
        og_name_launch(name, size);
    else
        og_name_uniquely(name, size);
}

/* Reads a number such as 12 or 1.5, whatever the program's locale, and moves past it. */
static inline double og_take_decimal(const char **text)
{
    const char *at = *text;
    double number = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (*at - '0');
    double place = 1;
    for (at += *at == '.'; *at >= '0' && *at <= '9'; at++)
        number += (*at - '0') * (place /= 10);
    *text = at;
    return number;
}

/* Parses a size such as 500M, 1.5GB or 2GiB, whose units are powers of 1024. Returns 0 for any
 * other text. */
static inline uint64_t og_parse_size(const char *text)
{
    static const char units[] = "KMGT";
    double size = og_take_decimal(&text);
    text += *text == ' ';
    const char *unit = *text ? strchr(units, *text & ~('a' - 'A')) : NULL;
    if (unit && *unit) {
        size *= (double)(1ULL << 10 * (unit - units + 1));
        text += 1 + (text[1] == 'i');
    }
    text += *text == 'B' || *text == 'b';
    return *text || size > (double)(1ULL << 62) ? 0 : (uint64_t)size;
}
