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

/* Equal for the archives of one run: its folder and its name. NULL for another tracer's. */
static char *run_of(const og_source *source)
{
    char *version = NULL;
    if (source->anchor)
        version = og_anchor_property(source->anchor, OG_RECORD_VERSION_PROPERTY);
    if (!version)
        return NULL;
    char *name = og_anchor_property(source->anchor, OG_RECORD_RUN_PROPERTY);
    char *process = process_folder(source);
    char *folder = og_parent_path(process);
    char *run = og_format("%s\n%s", folder, og_text_or(name, ""));
    free(folder);
    free(process);
    free(name);
    free(version);
    return run;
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
    char *first = run_of(&sources->items[0]);
    bool are_one = first;
    for (size_t i = 1; i < sources->count && are_one; i++) {
        char *run = run_of(&sources->items[i]);
        are_one = run && strcmp(run, first) == 0;
        free(run);
    }
    free(first);
    if (are_one)
        OG_SORT(*sources, compare_processes);
    return are_one;
}

og_sources *og_group_ranks(const og_sources *sources)
{
    og_sources *groups = og_alloc(sources->count, sizeof *groups);
    og_id_map firsts = {0};
    for (uint32_t i = 0; i < sources->count; i++) {
        const og_source *source = &sources->items[i];
        char *is_rank = NULL;
        char *run = NULL;
        if (source->anchor)
            is_rank = og_anchor_property(source->anchor, OG_RECORD_MPI_PROPERTY);
        if (is_rank)
            run = run_of(source);
        if (run) {
            og_sources *group = &groups[og_id_map_intern(&firsts, og_hash_text(run, false), i)];
            OG_PUSH(*group, *source);
        }
        free(run);
        free(is_rank);
    }
    for (size_t i = 0; i < sources->count; i++)
        OG_SORT(groups[i], compare_processes);
    og_id_map_free(&firsts);
    return groups;
}
