#include "input/recordings.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "input/helpers.h"
#include "journal/environment.h"
#include "journal/record_format.h"
#include "otf2/anchor.h"

#include <ctype.h>
#include <errno.h>

og_strings og_properties_of_recording(const char *folder)
{
    char *anchor = og_join_path(folder, OG_ANCHOR_FILE);
    const og_strings properties = og_read_anchor_properties(anchor);
    free(anchor);
    return properties;
}

const char *og_anchor_property(const og_strings *properties, const char *name)
{
    for (size_t i = 0; i < properties->count; i += 2)
        if (strcmp(properties->items[i], name) == 0)
            return properties->items[i + 1];
    return NULL;
}

char *og_process_folder(const og_source *source)
{
    char *folder = og_parent_path(source->name);
    if (og_ends_with(folder, "/"))
        folder[strlen(folder) - 1] = '\0';
    return folder;
}

uint64_t og_hash_run_folder(const og_source *source)
{
    char *process = og_process_folder(source);
    char *folder = og_parent_path(process);
    const uint64_t hash = og_hash_text(folder, false);
    OG_FREE(folder, process);
    return hash;
}

const char *og_mark_in_name(const char *name, const char *mark)
{
    const char *dash = strrchr(name, '-');
    return dash && og_starts_with(dash, mark) && isdigit((unsigned char)dash[strlen(mark)]) ? dash
                                                                                            : NULL;
}

static void blame_journal(og_source *source, int error)
{
    og_code code = OG_DAMAGED_FILE;
    if (error == ENOTSUP)
        code = OG_UNSUPPORTED_TRACE;
    else if (error == ENOENT)
        code = OG_MISSING_FILE;
    source->fault = og_alloc(1, sizeof *source->fault);
    char *folder = og_process_folder(source);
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
    if (error == ENOMEM)
        og_out_of_memory();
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

void og_finish_recordings_together(const og_sources *sources, size_t first, og_finish_mode mode)
{
    og_strings folders = {0};
    for (size_t i = first; i < sources->count; i++)
        if (sources->items[i].journal && !sources->items[i].fault)
            OG_PUSH(folders, sources->items[i].journal);
    og_finish_together(&folders, mode);
    free((void *)folders.items);
}

/* In a job that runs, a process renames its folder at an exec and at its first construct. */
static bool has_just_moved(const og_source *source)
{
    return !og_has_open_journal(source->journal) && !og_may_exist(source->name);
}

char *og_finish_recordings(og_sources *sources, size_t first, og_finish_mode mode)
{
    og_leave_out_helpers(sources, first);
    if (mode != OG_FINISH_IN_SCRATCH)
        og_finish_recordings_together(sources, first, OG_FINISH_ONLY_IF_ENDED);
    char *message = NULL;
    for (size_t i = first; i < sources->count && !message; i++) {
        og_source *source = &sources->items[i];
        if (!source->journal || source->fault)
            continue;
        message = finish_recording(source, mode);
        if (mode != OG_FINISH_IN_SCRATCH &&
            (message || source->fault || !og_may_exist(source->anchor)) && has_just_moved(source)) {
            og_source_free(source);
            *source = (og_source){0};
            free(message);
            message = NULL;
        }
    }
    og_close_gaps(sources, first);
    while (message && sources->count > first)
        og_source_free(&sources->items[--sources->count]);
    return message;
}

/* What a process's anchor says about its run and its MPI job. The hashes include the run's
 * folder. */
typedef struct {
    og_source *source;
    uint64_t folder;
    uint64_t world; /* a hash of the job's size; 0 unless the process is a rank */
    uint64_t rank, launch;
    bool has_unique_name; /* for its launch */
} claim;

typedef OG_ARRAY(claim) claims;

static void note_plain_process(og_source *source, const og_strings *properties)
{
    const char *start = og_anchor_property(properties, OG_RECORD_START_PROPERTY);
    char *folder = og_process_folder(source);
    const char *mark = og_mark_in_name(og_base_name(folder), OG_RANK_MARK);
    source->is_plain = true;
    source->start_time = strtoull(og_text_or(start, ""), NULL, 10);
    if (mark)
        source->launcher_rank = strtoull(mark + strlen(OG_RANK_MARK), NULL, 10);
    free(folder);
}

static void take_properties(claim *own, const og_strings *properties)
{
    const char *run = og_anchor_property(properties, OG_RECORD_RUN_PROPERTY);
    const char *rank = og_anchor_property(properties, OG_RECORD_RANK_PROPERTY);
    const char *launch = og_text_or(og_anchor_property(properties, OG_RECORD_LAUNCH_PROPERTY), "");
    own->source->run = og_hash(own->folder, run ? og_hash_text(run, false) | 1 : 0) | 1;
    own->source->is_rank = og_anchor_property(properties, OG_RECORD_MPI_PROPERTY);
    if (og_anchor_property(properties, OG_RECORD_PLAIN_PROPERTY))
        note_plain_process(own->source, properties);
    if (!rank || !strchr(rank, ' '))
        return;
    own->world = og_hash(own->folder, og_hash_text(strchr(rank, ' '), false)) | 1;
    own->rank = strtoull(rank, NULL, 10);
    own->launch = og_hash_text(launch, false);
    own->has_unique_name = og_is_unique_job_name(launch);
}

static claim read_claim(og_source *source)
{
    claim own = {source, .folder = og_hash_run_folder(source)};
    source->is_identified = true;
    if (!source->anchor)
        return own;
    og_strings properties = og_read_anchor_properties(source->anchor);
    if (og_anchor_property(&properties, OG_RECORD_VERSION_PROPERTY))
        take_properties(&own, &properties);
    og_strings_free(&properties);
    return own;
}

/* Ranks with the same world size form one job, unless a rank occurs twice or two ranks have
 * different unique job names. Only then are they grouped by the launcher's names. Afterwards
 * `world` identifies the job. */
static void find_jobs(const claims *all)
{
    og_id_map ranks = {0};
    og_id_map crowded = {0};
    og_id_map first_named = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        const claim *each = &all->items[i];
        const claim *first =
            &all->items[each->has_unique_name ? og_id_map_intern(&first_named, each->world, i) : i];
        if (each->world && (!og_id_map_add(&ranks, og_hash(each->world, each->rank)) ||
                            first->launch != each->launch))
            og_id_map_add(&crowded, each->world);
    }
    og_id_map_free(&first_named);
    og_id_map_free(&ranks);
    OG_EACH (each, *all) {
        if (!each->world || og_id_map_get(&crowded, each->world) == OG_NONE)
            continue;
        each->source->launch = each->launch;
        /* If the launcher's names are equal too, the nth process with a given rank goes to the nth
         * job. */
        uint64_t job = og_hash(each->world, each->launch);
        while (!og_id_map_add(&ranks, og_hash(job, each->rank)))
            job++;
        each->world = job | 1ULL << 63;
    }
    og_id_map_free(&ranks);
    og_id_map_free(&crowded);
}

static uint32_t find_root(uint32_t *parents, uint32_t at)
{
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

/* Two processes are in one run if they have the same run name, or are ranks of one job. This is a
 * union-find. */
static void join_runs(const claims *all)
{
    uint32_t *parents = og_alloc(all->count, sizeof *parents);
    og_id_map firsts = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        const uint64_t ties[] = {all->items[i].source->run, all->items[i].world};
        parents[i] = i;
        for (size_t j = 0; j < OG_COUNT(ties); j++) {
            if (!ties[j])
                continue;
            const uint32_t other = find_root(parents, og_id_map_intern(&firsts, ties[j], i));
            const uint32_t own = find_root(parents, i);
            parents[OG_MAX(own, other)] = OG_MIN(own, other);
        }
    }
    for (uint32_t i = 0; i < all->count; i++)
        all->items[i].source->run = all->items[find_root(parents, i)].source->run;
    og_id_map_free(&firsts);
    free(parents);
}

/* Whether the source has the recorder's file names, and its anchor is missing or damaged. */
static bool has_lost_its_anchor(const og_source *source)
{
    const char *name = og_base_name(source->name);
    return !source->run &&
           (strcmp(name, OG_ARCHIVE_NAME) == 0 || strcmp(name, OG_ANCHOR_FILE) == 0) &&
           (!source->anchor || og_check_anchor(source->anchor).framing.state);
}

/* A process that has lost its anchor joins the run of the processes in the same folder. */
static void adopt_damaged_processes(const claims *all)
{
    og_id_map firsts = {0};
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i].source->run)
            og_id_map_intern(&firsts, all->items[i].folder, i);
    OG_EACH (each, *all) {
        const uint32_t first = og_id_map_get(&firsts, each->folder);
        if (first == OG_NONE || !has_lost_its_anchor(each->source))
            continue;
        each->source->run = all->items[first].source->run;
        each->source->launch = all->items[first].source->launch;
        each->source->is_rank = all->items[first].source->is_rank;
    }
    og_id_map_free(&firsts);
}

void og_identify_runs(const og_sources *sources)
{
    claims all = {0};
    OG_EACH (source, *sources)
        if (!source->is_identified)
            OG_PUSH(all, read_claim(source));
    find_jobs(&all);
    join_runs(&all);
    adopt_damaged_processes(&all);
    free(all.items);
}

/* By their folders, so that "solver" comes before "solver.2". The plain ones follow, as they have
 * started. */
static int compare_processes(const void *a, const void *b)
{
    const og_source *one = a;
    const og_source *other = b;
    if (one->is_plain != other->is_plain)
        return one->is_plain - other->is_plain;
    if (one->launcher_rank != other->launcher_rank)
        return one->launcher_rank < other->launcher_rank ? -1 : 1;
    if (one->start_time != other->start_time)
        return one->start_time < other->start_time ? -1 : 1;
    char *left = og_process_folder(a);
    char *right = og_process_folder(b);
    const int order = strverscmp(left, right);
    OG_FREE(left, right);
    return order;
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
