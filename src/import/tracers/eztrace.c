/* EZTrace 2.0. It names no creator and gives every region the same role, so regions are known by
 * their names. */
#include "import/producer.h"

#include <otf2/OTF2_Definitions.h>
#include <string.h>

static const og_region_prefix prefixes[] = {
    {"OpenMP Parallel", OG_REGION_PARALLEL}, {"OpenMP Task wait", OG_REGION_TASKWAIT},
    {"OpenMP barrier", OG_REGION_BARRIER},   {"OpenMP implicit barrier", OG_REGION_BARRIER},
    {"OpenMP For", OG_REGION_LOOP},
};

static const char blind_spots[] = "OpenMP locks, depend clauses, if clauses or preemption";

static bool has_region(const og_definitions *definitions, const char *name)
{
    for (size_t i = 0; i < definitions->regions.count; i++)
        if (strcmp(og_region_name(definitions, i), name) == 0)
            return true;
    return false;
}

static const char mpi_gaps[] =
    "EZTrace records no end of MPI_Isend or MPI_Irecv, nothing of MPI_Sendrecv, scans or fences, "
    "and a duplicated communicator as its parent.";

/* This region is the tracer's own, and may overlap one of the program's. */
static void mark_own_region(og_archive *archive)
{
    og_definitions *definitions = archive->definitions;
    for (size_t i = 0; i < definitions->regions.count; i++)
        if (strcmp(og_region_name(definitions, i), "EZTrace finalize") == 0)
            og_set(&definitions->regions.paradigm, i, OTF2_PARADIGM_MEASUREMENT_SYSTEM);
}

static char *recognise_openmp(const og_definitions *definitions)
{
    return has_region(definitions, "OpenMP Task run") ? og_copy("EZTrace openmp") : NULL;
}

const og_producer og_eztrace_openmp = {
    .recognise = recognise_openmp,
    .dialect = &(const og_dialect){prefixes, OG_COUNT(prefixes), .numbers_tasks_by_process = true,
                                   .sees_runtime_calls = true},
    .traits = {.mpi_gaps = mpi_gaps, .has_sizes = true},
    .blind_spots = blind_spots,
    .prepare = mark_own_region,
};

static char *recognise_other(const og_definitions *definitions)
{
    return has_region(definitions, "EZTrace finalize") ? og_copy("EZTrace") : NULL;
}

const og_producer og_eztrace = {
    .recognise = recognise_other,
    .dialect = &(const og_dialect){prefixes, OG_COUNT(prefixes), .numbers_tasks_by_process = true,
                                   .sees_runtime_calls = true, .has_bare_threads = true},
    .traits = {.mpi_gaps = mpi_gaps, .has_sizes = true},
    .blind_spots = blind_spots,
    .prepare = mark_own_region,
};

static char *recognise_ompt(const og_definitions *definitions)
{
    if (has_region(definitions, "OpenMP implicit task") &&
        has_region(definitions, "OpenMP acquire mutex"))
        return og_copy("EZTrace ompt");
    return NULL;
}

static void refuse_ompt(og_archive *archive)
{
    og_diagnosis *diagnosis = archive->diagnosis;
    archive->is_refused = true;
    diagnosis->faults[OG_UNSUPPORTED_TRACE].count++;
    og_set_headline(diagnosis, OG_UNSUPPORTED_TRACE,
                    "no graph can be built from a trace of EZTrace's ompt module");
    og_set_cause(diagnosis, OG_UNSUPPORTED_TRACE,
                 "It records no waits and no ends of tasks, and gives several tasks one id.");
    og_add_advice(diagnosis, OG_UNSUPPORTED_TRACE,
                  "use otter-graph record, or build with eztrace_cc and run eztrace -t openmp");
}

const og_producer og_eztrace_ompt = {
    .recognise = recognise_ompt,
    .needs = {.nests_loosely = true},
    .prepare = refuse_ompt,
};
