/* The journal, which a process appends to while it runs and which becomes its archive afterwards.
 * A killed job leaves one on its user's disk: add to these numbers, but change none. */
#pragma once

#include "journal/entries.h"
#include "journal/site_fields.h"

/* In the folder of the process. Beside these files, it has one for each thread, by number. */
#define OG_JOURNAL_FOLDER "journal"
#define OG_JOURNAL_HEAD_FILE "head"
#define OG_JOURNAL_SITES_FILE "sites"
/* Before version 4: an og_module_extent for each site, in their order. It may be missing. */
#define OG_JOURNAL_EXTENTS_FILE "extents"
/* With a build id after it: a copy of that module, in case it is removed or built anew. In version
 * 2 it is a hard link to the module itself. */
#define OG_JOURNAL_MODULE_FILE "module-"
/* The run's account of room on the disk. */
#define OG_JOURNAL_ROOM_FILE "room"
/* The processes of a run share the copies of modules and the room file. These are hard links to
 * files in the run's folder, whose names have this prefix, and which are removed with the last
 * journal. */
#define OG_SHARED_FILE_MARK ".otter-graph-"
/* In a journal that is kept beside its archive: a hash of the journal when the archive was made. */
#define OG_JOURNAL_STAMP_FILE "finished"
/* The start of the names of the files that stand in for a thread's first entries, once finishing
 * has given their room back. */
#define OG_JOURNAL_CHECKPOINT_FILE "checkpoint-"
/* The folder in which the archive is made, before it is moved beside the journal. */
#define OG_JOURNAL_STAGING_FOLDER "archive"
/* In the name of a process's folder, between the program and the rank. */
#define OG_RANK_MARK "-rank"
/* The same, before the pid. A plain process has such a name until `record` has finished it, so that
 * it takes none from a process that uses OpenMP or MPI. */
#define OG_PID_MARK "-pid"
#define OG_JOURNAL_MAGIC "otter-graph journal"
#define OG_ARCHIVE_NAME "trace"
#define OG_ANCHOR_FILE OG_ARCHIVE_NAME ".otf2"

typedef enum {
    OG_NO_ENDING, /* the process runs, or has died unseen */
    OG_EXITED,
    OG_REPLACED,       /* by exec */
    OG_SIGNALLED,      /* the cause is the signal */
    OG_WRITING_FAILED, /* the cause is an errno */
    OG_RUNTIME_PAUSED,
    OG_LIMIT_REACHED, /* the cause is the user's limit in bytes, or 0 for the default */
    /* From version 4 on. */
    OG_HANDED_OVER, /* it has only called exec, and the next image takes its folder */
    OG_DISMISSED,   /* by a signal, which is the cause, but on purpose: the run needed no more of it
                     */
    OG_OUTLIVED,    /* never stored: what readers make of `cutoff_time` */
    OG_ENDING_COUNT
} og_ending;

typedef enum {
    OG_NO_MPI,
    OG_MPI_LOADED,
    OG_MPI_STARTED /* from the call of MPI_Init on */
} og_mpi_use;

/* Its numbers are little-endian, and its times those of CLOCK_MONOTONIC in nanoseconds. The process
 * holds an flock on it for as long as it may write. */
typedef struct {
    char magic[24];
    uint64_t version, pid;
    uint64_t start_time, end_time;
    uint64_t ending, cause;
    uint64_t discards_tasks;
    char program[256], host[256], run[256];

    /* From version 3 on. The counts are at most what the files have, if those are whole. */
    uint64_t thread_files, thread_bytes, site_count;
    uint64_t mpi_use;
    uint64_t rank, world_size; /* as MPI says; the size is 0 until MPI_Init has returned */
    /* Set by `record`, in one journal of a run: processes that have none, and those among them for
     * which there was no room. */
    uint64_t lost_processes, processes_beyond_limit;
    char launch[256]; /* what the launcher calls the job, if anything */
    char gaps[512];   /* what the program may use and the recorder cannot see, between commas */

    /* From version 4 on. */
    uint64_t parent_pid;
    uint64_t record_pid; /* of the command that follows it, or 0 */
    uint64_t birth_time; /* `start_time`, before the recorder has taken its own time out of that */
    uint64_t cores;      /* that it was allowed at its start; 0 if that is unknown */
    uint64_t is_plain;   /* it has used neither OpenMP nor MPI */
    /* Set by `record` if the process outlives the command: when the run of a plain process ends. */
    uint64_t cutoff_time;
    /* `record` and each sample set the first, since the process may be killed unseen.
     * The second is the time of some recent entry: files that lack it are older than the head. */
    uint64_t alive_time, entry_time;
    char clock[96], pid_namespace[96]; /* each names the boot too; empty if it is unknown */
    char unsampled[128]; /* why samples are missing, to follow the program's name; or empty */
    /* The times that --from and --to count from, and those two themselves, or 0. A head from before
     * these existed ends here. */
    uint64_t window_origin, window_from, window_to;
    uint64_t starts_paused;
    uint64_t has_switched;  /* there are entries of the kind OG_ENTRY_RECORDING */
    uint64_t skips_clauses; /* some task from a pause has had depend clauses */
} og_journal_head;
