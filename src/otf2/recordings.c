#include "otf2/recordings.h"

#include "base/files.h"
#include "base/id_map.h"
#include "base/text.h"
#include "journal/record_format.h"
#include "otf2/anchor.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

static char *process_folder(const og_source *source)
{
    char *folder = og_parent_path(source->name);
    if (og_ends_with(folder, "/"))
        folder[strlen(folder) - 1] = '\0';
    return folder;
}

static void blame_journal(og_source *source, int error)
{
    og_code code = OG_DAMAGED_FILE;
    if (error == ENOTSUP)
        code = OG_UNSUPPORTED_TRACE;
    else if (error == ENOENT)
        code = OG_MISSING_FILE;
    source->fault = og_alloc(1, sizeof *source->fault);
    char *folder = process_folder(source);
    og_diagnose(source->fault, code, "%s/" OG_JOURNAL_FOLDER ": %s", folder,
                og_describe_failure(error));
    free(folder);
    if (error == ENOTSUP)
        og_add_advice(source->fault, code, "read it with the otter-graph that recorded it");
    else
        og_add_advice(source->fault, code, "copy the whole folder again from where the job ran");
}

static char *finish_recording(og_source *source, og_finish_mode mode)
{
    char *place = NULL;
    char *message = NULL;
    const int error = og_finish_journal(source->journal, mode, &place);
    if (!error) {
        source->stem = og_join_path(place, OG_ARCHIVE_NAME);
        source->anchor = og_format("%s.otf2", source->stem);
    } else if (place) {
        message = og_format("cannot finish %s in %s: %s; set TMPDIR to a folder with room",
                            source->name, place, strerror(error));
    } else {
        blame_journal(source, error);
    }
    free(place);
    return message;
}

char *og_finish_recordings(og_sources *sources, size_t first, og_finish_mode mode)
{
    char *message = NULL;
    for (size_t i = first; i < sources->count && !message; i++)
        if (sources->items[i].journal && !sources->items[i].fault)
            message = finish_recording(&sources->items[i], mode);
    while (message && sources->count > first)
        og_source_free(&sources->items[--sources->count]);
    return message;
}

/* A run is known by its folder and its name. */
static void identify(og_source *source)
{
    source->is_identified = true;
    char *version = NULL;
    if (source->anchor)
        version = og_anchor_property(source->anchor, OG_RECORD_VERSION_PROPERTY);
    if (!version)
        return;
    char *name = og_anchor_property(source->anchor, OG_RECORD_RUN_PROPERTY);
    char *mpi = og_anchor_property(source->anchor, OG_RECORD_MPI_PROPERTY);
    char *process = process_folder(source);
    char *folder = og_parent_path(process);
    source->run =
        og_hash(og_hash_text(folder, false), og_hash_text(og_text_or(name, ""), false)) | 1;
    source->is_rank = mpi;
    free(folder);
    free(process);
    free(mpi);
    free(name);
    free(version);
}

void og_identify_runs(const og_sources *sources)
{
    OG_EACH (source, *sources)
        if (!source->is_identified)
            identify(source);
}

/* By their folders, so that "solver" comes before "solver.2". */
static int compare_processes(const void *a, const void *b)
{
    char folders[2][PATH_MAX];
    const og_source *const sources[] = {a, b};
    /* qsort could not free its buffer if memory ran out in here. */
    for (size_t i = 0; i < OG_COUNT(sources); i++) {
        const char *name = sources[i]->name;
        const int length = (int)og_excess((uint64_t)(og_base_name(name) - name), 1);
        (void)snprintf(folders[i], PATH_MAX, "%.*s", length, name);
    }
    return strverscmp(folders[0], folders[1]);
}

bool og_are_one_run(og_sources *sources)
{
    og_identify_runs(sources);
    bool are_one = true;
    OG_EACH (source, *sources)
        are_one = are_one && source->run && source->run == sources->items[0].run;
    if (are_one)
        OG_SORT(*sources, compare_processes);
    return are_one;
}

og_sources *og_group_ranks(const og_sources *sources)
{
    og_sources *groups = og_alloc(sources->count, sizeof *groups);
    og_id_map firsts = {0};
    og_identify_runs(sources);
    for (uint32_t i = 0; i < sources->count; i++) {
        const og_source *source = &sources->items[i];
        if (source->is_rank) {
            og_sources *group = &groups[og_id_map_intern(&firsts, source->run, i)];
            OG_PUSH(*group, *source);
        }
    }
    for (size_t i = 0; i < sources->count; i++)
        OG_SORT(groups[i], compare_processes);
    og_id_map_free(&firsts);
    return groups;
}
