/* How the import layer hands a run to whoever builds its model. */
#pragma once

#include "diagnostics/diagnosis.h"
#include "import/records/records.h"
#include "import/records/threads.h"

/* How sure it is that processes whose clocks have one key read the same times. */
typedef enum {
    OG_CLOCK_IS_UNKNOWN,  /* each process may have a zero and a rate of its own */
    OG_CLOCK_IS_PRESUMED, /* from a host's name or an archive's offsets; messages may disprove it */
    OG_CLOCK_IS_CERTAIN,
} og_clock_trust;

typedef struct {
    uint64_t key;
    uint32_t trust;
} og_clock_identity;

/* The part of a process, or of a run, that is recorded. Zeroed, it is the whole. */
typedef struct {
    uint64_t count; /* of its windows */
    uint64_t from_ns,
        to_ns; /* the first opening and the last closing, from the start of `record` */
    bool is_cut;
    bool skips_clauses; /* tasks from a pause may have dependences */
} og_recorded_part;

/* What holds for all the records of one process. Its texts are static. */
typedef struct {
    uint64_t ticks_per_second;
    og_clock_identity clock; /* its key is that of the archive, unless the producer sets one */
    const char *outside_region_cause; /* why a task outside any parallel region is a fault */
    const char *mpi_gaps;             /* what the tracer leaves out of MPI, or NULL */
    bool has_namespaces;              /* see og_namespaces; otherwise a task's name is its id */
    bool initial_task_has_id_0;       /* and is thus known even when its file is lost */
    bool discards_tasks;              /* a task that does not end has been cancelled */
    bool lacks_teams;                 /* any thread may run any task, and migrations are unseen */
    bool lacks_waits;                 /* nothing says what a task waits for */
    bool is_recorded;                 /* by otter-graph record */
    bool has_sizes;                   /* of collectives; so a size of 0 is true */
    bool is_excerpt;                  /* so the partners of its MPI operations may be left out */
    og_process_identity identity;
    og_recorded_part window;
    const char *command; /* the name of its program, or NULL; it lasts only for the call */
} og_process_traits;

/* What is known once all archives are read. */
typedef struct {
    og_range own_processes; /* those whose records the sink got, if the run is read in shards */
    size_t process_count;   /* up to the last one that was read, or that failed to open */
    bool is_one_archive;

    uint64_t ranks_seen, ranks_in_worlds;
    bool has_no_mpi_recording;  /* the recorder did not know the MPI, or saw no MPI_Init */
    bool has_several_launches;  /* of MPI, which had to be told apart by their order */
    bool has_confused_launches; /* a shard has taken a later launch for an earlier one */
} og_run_outline;

typedef struct {
    uint64_t tasks, action_bytes;
} og_sink_size;

/* The calls come in the order of process and thread, and never from two threads at once. */
typedef struct {
    void *data;
    og_names *names; /* gets the sites of the records */
    /* Numbers rise, but may have gaps. `faults` is dropped if the archive is refused after all. */
    void (*begin_process)(void *data, uint32_t number, const og_process_traits *traits,
                          og_diagnosis *faults);
    void (*begin_thread)(void *data, uint64_t location, bool is_stream);
    void (*take)(void *data, const og_record *records, size_t count);
    /* `has_losses` if some of its events or definitions are lost, or its run was cut short. */
    void (*end_process)(void *data, bool has_losses);
    og_sink_size (*size)(const void *data);
    bool drops_records; /* so their number has no limit */
} og_record_sink;
