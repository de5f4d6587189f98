/* Divides the processes of one archive among analysers. */
#include "base/io/files.h"
#include "base/text.h"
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

uint64_t og_size_of_events(const og_source *source)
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

og_range og_trace_divide(og_trace *trace, const og_analysers *analysers)
{
    const og_location *locations = trace->definitions.locations.items;
    const size_t count = trace->definitions.locations.count;
    /* Unused locations at the end make no process. */
    size_t processes = 1;
    OG_EACH (location, trace->definitions.locations)
        if (!location->is_unused)
            processes = location->process + (size_t)1;
    if (!analysers)
        return (og_range){0, (uint32_t)processes};

    uint64_t *sizes = og_alloc(processes, sizeof *sizes);
    for (og_range own = og_share_evenly(analysers, count); own.first < own.end; own.first++)
        if (!locations[own.first].is_unused)
            sizes[locations[own.first].process] +=
                size_of(og_location_path(trace->stem, &locations[own.first], ".evt"));
    og_reduce(analysers, sizes, processes, OG_SUM);
    const og_range share = og_share_out(analysers, sizes, processes);
    free(sizes);

    trace->analysers = analysers;
    trace->own_locations = (og_range){0, 0};
    OG_EACH (location, trace->definitions.locations) {
        const size_t process = OG_MIN(location->process, processes - 1);
        trace->own_locations.first += process < share.first;
        trace->own_locations.end += process < share.end;
    }
    /* All have read the definitions, and the first tells of them. */
    for (og_code code = 0; code < OG_CODE_COUNT && analysers->own; code++)
        og_forget_fault(trace->diagnosis, code);
    return share;
}

void og_pool_dangling(og_trace *trace)
{
    if (!trace->analysers)
        return;
    og_dangling all = {0};
    OG_EACH (reference, trace->dangling.listed)
        OG_PUSH(all.listed, *reference);
    OG_GATHER(trace->analysers, all.listed);
    og_dangling_merge(&trace->dangling, &all);
    og_dangling_free(&all);
    og_reduce(trace->analysers, trace->dangling.from_events, OG_DEF_KIND_COUNT, OG_SUM);
}
