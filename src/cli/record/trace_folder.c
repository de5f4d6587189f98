#include "cli/record/trace_folder.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "cli/cli.h"
#include "input/recordings.h"
#include "journal/environment.h"
#include "journal/head.h"
#include "journal/record_format.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    /* A journal from another node may be that of a job which was killed long ago. */
    MAX_LATENESS_SECONDS = 600,
    /* How long a script or an interpreter may take to start its rank's MPI. */
    MAX_START_SECONDS = 5,
    PAUSE_US = 50000,
    MIN_FREE_BYTES = 256 * 1024
};

/* What the traces in a folder say about the launch that wrote them. */
typedef struct {
    bool has_running_mpi;
    bool has_living, has_dead; /* dead: it was killed, or its `record` has ended */
    bool has_other_run;        /* other than the run that this process's launcher names */
    bool is_surely_another;
    bool has_settled;    /* a process is past its start: it is old, or has used OpenMP or MPI */
    bool has_moved;      /* a process has renamed its folder while we looked */
    uint64_t world_size; /* 0 while it is unknown */
    og_id_map ranks;
} launch;

static bool is_recent(const char *process, time_t seconds)
{
    struct stat status;
    return stat(process, &status) == 0 && time(NULL) - status.st_mtime < seconds;
}

static void compare_runs(launch *found, const char *run, const char *own_run)
{
    const bool is_other = strcmp(run, own_run) != 0;
    found->has_other_run |= is_other;
    found->is_surely_another |=
        is_other && og_is_unique_job_name(run) && og_is_unique_job_name(own_run);
}

/* If a journal has a proper ending but is no archive yet, its `record` is still running a
 * script. */
static void look_at_journal(launch *found, const char *process, const og_journal_head *head)
{
    const og_liveness state = og_find_liveness(process, head);
    const bool is_new = is_recent(process, MAX_LATENESS_SECONDS);
    const bool runs =
        head->ending != OG_OUTLIVED && (state == OG_RUNS || (state == OG_MAY_RUN && is_new));
    const bool has_ended_properly = head->ending == OG_EXITED || head->ending == OG_REPLACED ||
                                    head->ending == OG_HANDED_OVER || head->ending == OG_DISMISSED;
    found->has_settled |= !head->is_plain || !is_recent(process, MAX_START_SECONDS);
    found->has_running_mpi |=
        runs && (head->mpi_use == OG_MPI_STARTED || (head->mpi_use == OG_MPI_LOADED && is_new));
    if (runs || (has_ended_properly && is_new))
        found->has_living = true;
    else
        found->has_dead = true;
    if (head->world_size || found->has_running_mpi)
        found->world_size = head->world_size;
}

static void look_at_process(launch *found, const char *process, const char *own_run)
{
    og_strings properties = og_properties_of_recording(process);
    const char *run = og_anchor_property(&properties, OG_RECORD_RUN_PROPERTY);
    const char *rank = og_anchor_property(&properties, OG_RECORD_RANK_PROPERTY);
    og_journal_head head;
    if (run) {
        compare_runs(found, run, own_run);
        found->has_dead = true;
    } else if (og_read_head(process, &head) == 0) {
        compare_runs(found, head.run, own_run);
        look_at_journal(found, process, &head);
    }
    found->has_moved |= !og_may_exist(process);
    if (rank && strrchr(rank, ' '))
        found->world_size = strtoull(strrchr(rank, ' '), NULL, 10);
    og_strings_free(&properties);
}

static launch look_at_launch(const char *folder)
{
    char own_run[256];
    og_name_run(own_run, sizeof own_run);
    launch found = {0};
    og_strings names = {0};
    og_list_folder(folder, &names);
    OG_EACH (name, names) {
        const char *mark = og_mark_in_name(*name, OG_RANK_MARK);
        if (mark)
            og_id_map_add(&found.ranks, strtoull(mark + strlen(OG_RANK_MARK), NULL, 10));
        /* One running rank is enough to decide, and a job may have very many. */
        if (found.has_running_mpi)
            continue;
        char *process = og_join_path(folder, *name);
        look_at_process(&found, process, own_run);
        free(process);
    }
    og_strings_free(&names);
    return found;
}

typedef enum {
    ANOTHER_LAUNCH,
    OWN_LAUNCH,
    TOO_EARLY_TO_TELL /* its processes have just started, and may yet turn out to be ranks */
} verdict;

/* Whether this process may be a late rank of the launch whose traces are in the folder. If the user
 * has named the folder, a wrong "no" would end the job, so a doubtful case counts as "yes". */
static verdict judge_launch(const char *folder, bool is_named)
{
    launch found = look_at_launch(folder);
    if (found.has_moved) {
        og_id_map_free(&found.ranks);
        found = look_at_launch(folder);
    }
    const char *rank = og_launcher_rank();
    const bool is_complete = found.world_size && OG_MAX(found.ranks.count, 1) >= found.world_size;
    const bool has_own_rank =
        rank && og_id_map_get(&found.ranks, strtoull(rank, NULL, 10)) != OG_NONE;
    og_id_map_free(&found.ranks);
    if (is_complete || has_own_rank || found.is_surely_another)
        return ANOTHER_LAUNCH;
    /* No rank leaves MPI_Finalize before all have called MPI_Init. */
    if (found.has_running_mpi || found.world_size)
        return found.has_running_mpi ? OWN_LAUNCH : ANOTHER_LAUNCH;
    const bool lives = found.has_living && !found.has_dead;
    if ((rank && !found.has_other_run) || (is_named && lives))
        return OWN_LAUNCH;
    return lives && !found.has_settled ? TOO_EARLY_TO_TELL : ANOTHER_LAUNCH;
}

static bool is_own_launch(const char *folder, bool is_named)
{
    const time_t deadline = time(NULL) + MAX_START_SECONDS;
    verdict found = judge_launch(folder, is_named);
    for (; found == TOO_EARLY_TO_TELL && time(NULL) < deadline;
         found = judge_launch(folder, is_named))
        usleep(PAUSE_US);
    return found == OWN_LAUNCH;
}

size_t og_count_traces(const char *folder)
{
    og_sources sources = og_list_sources(folder);
    const size_t count = sources.count;
    og_sources_free(&sources);
    return count;
}

/* The launch is checked twice, since another rank may start its trace in between. */
static bool is_free(const char *folder, bool is_named)
{
    return access(folder, F_OK) != 0 ||
           (og_is_folder(folder) && (is_own_launch(folder, is_named) || !og_count_traces(folder) ||
                                     is_own_launch(folder, is_named)));
}

/* In the shell of srun --pty, every command is called rank 0. */
static bool is_surely_a_rank(void)
{
    const char *rank = og_launcher_rank();
    const bool is_in_shell =
        getenv("SLURM_PTY_PORT") || strcmp(og_variable("SLURM_STEP_NUM_TASKS"), "1") == 0;
    return rank && (strcmp(rank, "0") != 0 || !is_in_shell || getenv("OMPI_COMM_WORLD_RANK") ||
                    strtoul(og_variable("PMI_SIZE"), NULL, 10) > 1);
}

/* Tests that the folder can be written or, if it does not exist yet, its nearest ancestor. Returns
 * 0 or an errno. */
static int try_writing(const char *folder)
{
    char *nearest = og_copy(folder);
    struct stat status;
    while (lstat(nearest, &status) != 0 && errno == ENOENT && strcmp(nearest, ".") != 0) {
        char *slash = strrchr(nearest, '/');
        if (slash) {
            slash[slash == nearest] = '\0';
        } else {
            free(nearest);
            nearest = og_copy(".");
        }
    }
    char *probe = og_join_path(nearest, OG_SHARED_FILE_MARK "XXXXXX");
    struct statvfs disk;
    int error = 0;
    if (!mkdtemp(probe) || rmdir(probe) != 0)
        error = errno;
    else if (statvfs(nearest, &disk) == 0 && disk.f_blocks &&
             (uint64_t)disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES)
        error = ENOSPC;
    OG_FREE(probe, nearest);
    return error;
}

char *og_choose_trace_folder(const char *named)
{
    if (named && !*named) {
        og_trouble("-o needs the name of a folder");
        return NULL;
    }
    /* Refusing one rank would end its whole job, and each takes a new name anyway. */
    if (named && !is_surely_a_rank() && !is_free(named, true)) {
        og_trouble("%s is a file or holds a trace already; give -o a new folder", named);
        return NULL;
    }
    char *folder = og_copy(og_text_or(named, OG_USUAL_FOLDER));
    for (int number = 2; !named && !is_free(folder, false); number++) {
        free(folder);
        folder = og_format(OG_USUAL_FOLDER "-%d", number);
    }
    const int error = try_writing(folder);
    if (!error)
        return folder;
    og_trouble("cannot write into %s: %s; give -o a folder that you can write to", folder,
               strerror(error));
    free(folder);
    return NULL;
}
