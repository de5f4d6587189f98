/* The journal, which a process appends to while it runs and which becomes its archive afterwards.
 * A killed job leaves one on its user's disk: add to these numbers, but change none. */
#pragma once

#include <stdint.h>

/* In the folder of the process. Beside these files, it has one for each thread, by number. */
#define OG_JOURNAL_FOLDER "journal"
#define OG_JOURNAL_HEAD_FILE "head"
#define OG_JOURNAL_SITES_FILE "sites"
/* An og_module_extent for each site, in their order. It may be missing. */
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
/* In the name of a process's folder, between the program and the rank. */
#define OG_RANK_MARK "-rank"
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
} og_journal_head;

typedef enum {
    OG_SITE_PARALLEL,
    OG_SITE_TASK,
    OG_SITE_TASKWAIT,
    OG_SITE_TASKWAIT_DEPEND,
    OG_SITE_TASKGROUP,
    OG_SITE_TASKGROUP_WAIT,
    OG_SITE_BARRIER,
    OG_SITE_IMPLICIT_BARRIER,
    OG_SITE_RUNTIME_WAIT, /* the runtime's own, which orders nothing that the program asks for */
    OG_SITE_LOOP,
    OG_SITE_SECTIONS,
    OG_SITE_CRITICAL,
    OG_SITE_LOCK,
    OG_SITE_ORDERED,
    OG_SITE_MPI, /* its entry point says which call */
    OG_SITE_KIND_COUNT
} og_site_kind;

/* A site is these strings, each ended by a zero. Sites are numbered from 0 in their file's order.
 * Numbers are decimal; an address is an offset into the module, and 0 if it is unknown. */
enum {
    OG_FIELD_KIND,
    OG_FIELD_ENTRY_POINT, /* the runtime's function that was called */
    OG_FIELD_SOURCE,      /* clang's ";file;function;line;column;;" */
    OG_FIELD_MODULE,
    OG_FIELD_BUILD_ID, /* in hexadecimal; without one, "@MTIME.SIZE.INODE" */
    OG_FIELD_BODY,     /* the function that the compiler has made of the construct */
    OG_FIELD_RETURN_ADDRESS,
    OG_FIELD_WITHIN, /* the body that was running; after a tail call, no other address is left */
    OG_SITE_FIELD_COUNT
};

/* Where a site's module lay in memory, in little-endian numbers. */
typedef struct {
    uint64_t base, first, end;
} og_module_extent;

/* An entry is a byte for its kind, and varints: the time since the last entry, and then these. The
 * byte is written last, so a zero ends the file however the process has died.
 *
 * A thread counts its generation up at each task and each part in a team. A task is named by the
 * thread that made it and that generation; 0 is the thread's innermost implicit or initial task. */
typedef enum {
    OG_ENTRY_NONE,
    OG_ENTRY_THREAD_BEGIN,
    OG_ENTRY_THREAD_END,
    OG_ENTRY_FORK,         /* team, site, threads requested */
    OG_ENTRY_JOIN,         /* team */
    OG_ENTRY_MASTER_BEGIN, /* team, site */
    OG_ENTRY_WORKER_BEGIN, /* team, site; it ends whatever the thread was still in */
    OG_ENTRY_MEMBER_END,
    OG_ENTRY_ENTER,      /* site */
    OG_ENTRY_LEAVE,      /* whether the wait was cancelled */
    OG_ENTRY_UNTIED,     /* site, whether it leaves: a taskgroup that may end on another thread */
    OG_ENTRY_CREATE,     /* site, og_deferral */
    OG_ENTRY_CREATE_FOR, /* site, og_deferral, the parent as thread << 32 | generation */
    OG_ENTRY_CLAUSE,     /* og_depend_type, address */
    OG_ENTRY_SWITCH,     /* thread, generation */
    OG_ENTRY_COMPLETE,   /* thread, generation, OG_WAS_ flags */
    OG_ENTRY_LOOP_BEGIN, /* site, iterations */
    OG_ENTRY_LOOP_END,   /* it may be missing, or have no beginning */
    OG_ENTRY_LOCK_WAIT,  /* site, lock */
    OG_ENTRY_ACQUIRE,    /* lock, a number that grows with each acquisition; it ends the wait */
    OG_ENTRY_RELEASE,    /* lock */
    OG_ENTRY_PREEMPTED,  /* nanoseconds since the last such entry */
    /* These lie within an MPI call. A request is 0 for a blocking one, and never used twice. */
    OG_ENTRY_COMM,             /* its number, before any use; key, og_comm_kind, own rank, size */
    OG_ENTRY_SEND,             /* comm, request, peer, tag, bytes */
    OG_ENTRY_SYNCHRONOUS_SEND, /* the same */
    OG_ENTRY_RECEIVE,          /* the same, when it is complete */
    OG_ENTRY_COLLECTIVE,       /* comm, request, and root and operation as OTF2 has them */
    OG_ENTRY_POST_RECEIVE,     /* request */
    OG_ENTRY_POST_COLLECTIVE,  /* request */
    OG_ENTRY_SEND_END,         /* request */
    OG_ENTRY_CANCEL,           /* request */
    OG_ENTRY_KIND_COUNT
} og_entry_kind;

enum {
    OG_WAS_CANCELLED = 1,
    OG_WAS_DETACHED = 2,
    OG_MAX_ENTRY_FIELDS = 5,
    OG_MAX_ENTRY_BYTES = 64,
    OG_MIN_WINDOW_BYTES = 16 * 1024,
    OG_MAX_WINDOW_BYTES = 1 << 20
};

static const uint8_t og_entry_field_counts[OG_ENTRY_KIND_COUNT] = {
    [OG_ENTRY_FORK] = 3,         [OG_ENTRY_JOIN] = 1,
    [OG_ENTRY_MASTER_BEGIN] = 2, [OG_ENTRY_WORKER_BEGIN] = 2,
    [OG_ENTRY_ENTER] = 1,        [OG_ENTRY_LEAVE] = 1,
    [OG_ENTRY_UNTIED] = 2,       [OG_ENTRY_CREATE] = 2,
    [OG_ENTRY_CREATE_FOR] = 3,   [OG_ENTRY_CLAUSE] = 2,
    [OG_ENTRY_SWITCH] = 2,       [OG_ENTRY_COMPLETE] = 3,
    [OG_ENTRY_LOOP_BEGIN] = 2,   [OG_ENTRY_LOCK_WAIT] = 2,
    [OG_ENTRY_ACQUIRE] = 2,      [OG_ENTRY_RELEASE] = 1,
    [OG_ENTRY_PREEMPTED] = 1,    [OG_ENTRY_COMM] = 5,
    [OG_ENTRY_SEND] = 5,         [OG_ENTRY_SYNCHRONOUS_SEND] = 5,
    [OG_ENTRY_RECEIVE] = 5,      [OG_ENTRY_COLLECTIVE] = 4,
    [OG_ENTRY_POST_RECEIVE] = 1, [OG_ENTRY_POST_COLLECTIVE] = 1,
    [OG_ENTRY_SEND_END] = 1,     [OG_ENTRY_CANCEL] = 1,
};

/* At most what an entry's events take in the archive beyond its own length: a timestamp, their
 * types, and numbers that the journal leaves out. A beginning pays for its end's region. */
static inline int64_t og_archive_bytes_of_entry(og_entry_kind kind)
{
    switch (kind) {
    case OG_ENTRY_COMM:
        return 128;
    case OG_ENTRY_MASTER_BEGIN:
    case OG_ENTRY_WORKER_BEGIN:
        return 48;
    case OG_ENTRY_CREATE:
    case OG_ENTRY_CREATE_FOR:
        return 36;
    case OG_ENTRY_SWITCH:
    case OG_ENTRY_LEAVE:
    case OG_ENTRY_CLAUSE:
        return 14;
    default:
        return 24;
    }
}

/* How far a thread's file extends beyond the page in which its entries end, just after it has
 * grown. In version 2, that is anything up to OG_MAX_WINDOW_BYTES. */
static inline uint64_t og_window_bytes(uint64_t written, uint64_t page)
{
    const uint64_t least = 2 * page > OG_MIN_WINDOW_BYTES ? 2 * page : OG_MIN_WINDOW_BYTES;
    const uint64_t bytes = written / 4 < OG_MAX_WINDOW_BYTES ? written / 4 : OG_MAX_WINDOW_BYTES;
    return bytes > least ? bytes / page * page : least;
}
