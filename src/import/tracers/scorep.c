/* Score-P 1.3 to 9, through OPARI2 or OMPT. */
#include "base/text.h"
#include "import/producer.h"

/* Roles mislead here: a taskgroup has that of a barrier, and in 8.4 a taskwait too. */
static const og_region_prefix prefixes[] = {
    {"!$omp parallel", OG_REGION_PARALLEL},
    {"!$omp teams", OG_REGION_PARALLEL},
    {"!$omp implicit_task", OG_REGION_IMPLICIT_TASK},
    {"!$omp create task", OG_REGION_CREATE},
    {"!$omp taskwait depend nowait", OG_REGION_OTHER},
    {"!$omp taskwait depend", OG_REGION_TASKWAIT_DEPEND},
    {"!$omp taskwait", OG_REGION_TASKWAIT},
    {"!$omp taskgroup", OG_REGION_TASKGROUP},
    {"!$omp barrier", OG_REGION_BARRIER},
    {"!$omp implicit barrier", OG_REGION_BARRIER},
    {"!$omp implementation barrier", OG_REGION_BARRIER},
    {"!$omp for", OG_REGION_LOOP},
    {"!$omp do", OG_REGION_LOOP},
    {"!$omp loop", OG_REGION_LOOP},
    {"!$omp workshare", OG_REGION_LOOP},
    {"!$omp sections", OG_REGION_SECTIONS},
    {"!$omp ", OG_REGION_OTHER},
};

enum {
    CUDA_STREAM,
    OPENCL_QUEUE,
    PARALLEL_REGION, /* only the first OMPT adapter has it, in place of the events of teams */
    ATTRIBUTE_COUNT
};

static const og_wanted_attribute attributes[ATTRIBUTE_COUNT] = {
    [CUDA_STREAM] = {.name = "CUDA_STREAM_REF"},
    [OPENCL_QUEUE] = {.name = "OPENCL_QUEUE_REF"},
    [PARALLEL_REGION] = {.name = "OMPT_PARALLEL_REGION_ID"},
};

static uint64_t stream_of(const og_event *event)
{
    return og_attribute_or(event, CUDA_STREAM, og_attribute_or(event, OPENCL_QUEUE, UINT64_MAX));
}

static uint64_t team_of(const og_event *event)
{
    return og_attribute_or(event, PARALLEL_REGION, UINT64_MAX);
}

static char *recognise(const og_definitions *definitions)
{
    if (og_starts_with(definitions->creator, "Score-P"))
        return og_copy(definitions->creator);
    /* A tool that rewrites a trace leaves the regions' names. */
    for (size_t i = 0; i < definitions->regions.count; i++)
        if (og_starts_with(og_region_name(definitions, i), "!$omp "))
            return og_copy("Score-P");
    return NULL;
}

static void prepare(og_archive *archive)
{
    archive->needs.needs_local_definitions = archive->traits.has_sizes =
        og_starts_with(archive->definitions->creator, "Score-P");
}

const og_producer og_scorep = {
    .recognise = recognise,
    .needs = {attributes, .attribute_count = ATTRIBUTE_COUNT},
    .dialect = &(const og_dialect){prefixes, OG_COUNT(prefixes), .has_source_locations = true,
                                   .has_true_roles = true, .has_exact_sizes = true,
                                   .stream_of = stream_of, .team_of = team_of},
    .blind_spots = "depend clauses, if clauses or preemption",
    .traits = {.outside_region_cause =
                   "Score-P names a task by its team, and these tasks have none."},
    .prepare = prepare,
};
