#include "import/shards.h"

#include "base/io/files.h"
#include "base/text.h"
#include "distributed/pooling.h"
#include "otf2/open_trace.h"

#include <sys/stat.h>

/* What it costs to open a file, in bytes that could be read meanwhile. */
enum {
    COST_OF_A_FILE = 4096
};

/* Frees the path. */
static uint64_t size_of(char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    free(path);
    return exists ? (uint64_t)status.st_size + COST_OF_A_FILE : 0;
}

static uint64_t size_of_events(const og_source *source)
{
    og_strings names = {0};
    uint64_t size = 0;
    if (source->stem)
        og_list_folder(source->stem, &names);
    OG_EACH (name, names)
        if (og_ends_with(*name, ".evt"))
            size += size_of(og_join_path(source->stem, *name));
    og_strings_free(&names);
    return size;
}

og_range og_choose_archives(const og_source *sources, size_t count, const og_analysers *analysers)
{
    /* Only the links of MPI can lead from one shard to another, and not those to a child process.
     */
    bool has_ranks = false;
    for (size_t i = 0; i < count; i++)
        has_ranks |= sources[i].is_rank;
    if (!has_ranks)
        return (og_range){og_own_number(analysers) ? (uint32_t)count : 0, (uint32_t)count};
    uint64_t *sizes = og_alloc(count, sizeof *sizes);
    for (og_range own = og_share_evenly(analysers, count); analysers && own.first < own.end;
         own.first++)
        sizes[own.first] = size_of_events(&sources[own.first]);
    og_reduce(analysers, sizes, count, OG_SUM);
    const og_range share = og_share_out(analysers, sizes, count);
    free(sizes);
    return share;
}

og_range og_choose_processes(og_trace *trace, const og_analysers *analysers)
{
    const og_location *locations = trace->definitions.locations.items;
    const size_t count = trace->definitions.locations.count;
    /* Unused locations at the end make no process. */
    size_t processes = 1;
    OG_EACH (location, trace->definitions.locations)
        if (!location->is_unused)
            processes = location->process + (size_t)1;

    uint64_t *sizes = og_alloc(processes, sizeof *sizes);
    for (og_range own = og_share_evenly(analysers, count); own.first < own.end; own.first++)
        if (!locations[own.first].is_unused)
            sizes[locations[own.first].process] +=
                size_of(og_location_path(trace->stem, &locations[own.first], ".evt"));
    og_reduce(analysers, sizes, processes, OG_SUM);
    const og_range share = og_share_out(analysers, sizes, processes);
    free(sizes);

    trace->own_locations = (og_range){0, 0};
    OG_EACH (location, trace->definitions.locations) {
        const size_t process = OG_MIN(location->process, processes - 1);
        trace->own_locations.first += process < share.first;
        trace->own_locations.end += process < share.end;
    }
    /* All analysers have read the definitions, and only the first reports their faults. */
    for (og_code code = 0; code < OG_CODE_COUNT && analysers->own; code++)
        og_forget_fault(trace->diagnosis, code);
    return share;
}

/* A file system may fail one analyser and not the others. */
og_trace *og_open_for_all_shards(const og_source *source, const og_analysers *analysers,
                                 og_diagnosis *diagnosis)
{
    og_trace *trace = og_trace_open(source, diagnosis);
    const uint32_t first_to_fail = og_first_with(analysers, !trace);
    if (first_to_fail == OG_NONE)
        return trace;
    if (trace)
        og_trace_close(trace);
    if (first_to_fail != og_own_number(analysers))
        og_diagnosis_free(diagnosis);
    og_pool_diagnosis(analysers, diagnosis);
    return NULL;
}

void og_pool_trace(og_trace *trace, const og_analysers *analysers)
{
    og_dangling all = {0};
    OG_EACH (reference, trace->dangling.listed)
        OG_PUSH(all.listed, *reference);
    OG_GATHER(analysers, all.listed);
    og_dangling_merge(&trace->dangling, &all);
    og_dangling_free(&all);
    og_reduce(analysers, trace->dangling.from_events, OG_DEF_KIND_COUNT, OG_SUM);
    og_reduce(analysers, trace->topics, OG_TOPIC_COUNT, OG_SUM);
}

/* Every analyser has counted what the definitions tell, and some may have refused the archive. */
void og_pool_archive(og_archive *archive, const og_analysers *analysers, uint64_t threads)
{
    og_diagnosis *diagnosis = archive->diagnosis;
    const uint32_t first_to_refuse = og_first_with(analysers, archive->is_refused);
    archive->is_refused = first_to_refuse != OG_NONE;
    if (first_to_refuse < og_own_number(analysers))
        og_forget_fault(diagnosis, OG_UNSUPPORTED_TRACE);
    if (og_own_number(analysers)) {
        diagnosis->facts.processes = diagnosis->facts.streams = 0;
        diagnosis->facts.threads -= threads;
    }
    og_pool_diagnosis(analysers, diagnosis);
}

void og_pool_communicators(og_communicators *communicators, const og_analysers *analysers)
{
    if (!analysers)
        return;
    OG_REDUCE(analysers, OG_SUM, &communicators->ranks_seen);
    OG_GATHER(analysers, communicators->listed_claims);
    og_recount_launches(communicators);
}
