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
#define OG_RUN_VARIABLE "OTTER_GRAPH_RUN"
#define OG_MAX_SIZE_VARIABLE "OTTER_GRAPH_MAX_SIZE"

/* "PATH TARGET": a file in the memory of `record`, and what that link in /proc must lead to. Each
 * process appends notices to it, which are one of these characters, a text and a zero. */
#define OG_MAILBOX_VARIABLE "OTTER_GRAPH_MAILBOX"
enum {
    OG_NOTICE_OPENED = '+', /* the folder of its journal */
    OG_NOTICE_MOVED = '>',  /* a folder that is no longer its own */
    OG_NOTICE_FAILED = '-', /* why it is not recorded */
    OG_NOTICE_LIMIT = '=',  /* the same, for want of room */
    OG_NOTICE_WARNS = '!'   /* what its recording lacks */
};

static inline uint64_t og_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline const char *og_variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return "";
    return value;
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

/* Begins a name that all ranks of a job have, and no other job. */
#define OG_SURE_NAME "job "

/* What the launcher calls the job. Slurm's step is no sure name: under mpirun, the ranks on the
 * first node are in no step, and the others are. */
static inline void og_name_launch(char *name, size_t size)
{
    static const char *const variables[] = {"PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID"};
    const char *job = "";
    for (size_t i = 0; i < sizeof variables / sizeof *variables && !*job; i++)
        job = og_variable(variables[i]);
    if (*job)
        (void)snprintf(name, size, OG_SURE_NAME "%s", job);
    else
        (void)snprintf(name, size, "step %s.%s", og_variable("SLURM_JOB_ID"),
                       og_variable("SLURM_STEP_ID"));
}

static inline bool og_is_sure_name(const char *name)
{
    return strncmp(name, OG_SURE_NAME, strlen(OG_SURE_NAME)) == 0;
}

static inline void og_name_uniquely(char *name, size_t size)
{
    (void)snprintf(name, size, "%d-%llu", (int)getpid(), (unsigned long long)og_now());
}

/* A name that the ranks of a known launcher agree on, and that is otherwise new. */
static inline void og_name_run(char *name, size_t size)
{
    if (og_launcher_rank())
        og_name_launch(name, size);
    else
        og_name_uniquely(name, size);
}

/* The bytes in a size such as 500M, 1.5GB or 2GiB, whose units are powers of 1024. 0 if the text is
 * none. It reads a point whatever the program's locale is. */
static inline uint64_t og_parse_size(const char *text)
{
    static const char units[] = "KMGT";
    double size = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        size = size * 10 + (*text - '0');
    double place = 1;
    for (text += *text == '.'; *text >= '0' && *text <= '9'; text++)
        size += (*text - '0') * (place /= 10);
    text += *text == ' ';
    const char *unit = *text ? strchr(units, *text & ~('a' - 'A')) : NULL;
    if (unit && *unit) {
        size *= (double)(1ULL << 10 * (unit - units + 1));
        text += 1 + (text[1] == 'i');
    }
    text += *text == 'B' || *text == 'b';
    return *text || size > (double)(1ULL << 62) ? 0 : (uint64_t)size;
}
