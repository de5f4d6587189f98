#include "input/sources.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "input/packed_sources.h"
#include "input/recordings.h"
#include "journal/layout.h"
#include "otf2/anchor.h"

#include <errno.h>
#include <sys/stat.h>

static char *without_extension(const char *path)
{
    const char *dot = strrchr(og_base_name(path), '.');
    return dot ? og_format("%.*s", (int)(dot - path), path) : og_copy(path);
}

static bool has_with_ending(const char *stem, const char *ending)
{
    char *path = og_format("%s%s", stem, ending);
    const bool exists = og_may_exist(path);
    free(path);
    return exists;
}

static bool has_definitions_or_events(const char *stem)
{
    return og_is_folder(stem) || has_with_ending(stem, ".def");
}

static bool holds_location_files(const og_strings *names)
{
    uint64_t location = 0;
    OG_EACH (name, *names)
        if (og_is_location_file(*name, ".evt", &location))
            return true;
    return false;
}

/* A job killed before its first flush leaves an empty folder, known only by its name. */
static bool is_named_as_event_folder(const char *path)
{
    const char *name = og_base_name(path);
    char *parent = og_format("%.*s", (int)(name - path) - (name > path), path);
    const bool is_scorep =
        strcmp(name, "traces") == 0 && og_starts_with(og_base_name(parent), "scorep");
    free(parent);
    return is_scorep || og_starts_with(name, "otter_trace.") || strcmp(name, "eztrace_log") == 0;
}

static bool is_event_folder(const char *path)
{
    og_strings names = {0};
    bool is_one = og_list_folder(path, &names) == 0;
    if (is_one && names.count)
        is_one = holds_location_files(&names);
    else if (is_one)
        is_one = is_named_as_event_folder(path);
    og_strings_free(&names);
    return is_one;
}

/* What one folder holds. */
typedef struct {
    og_strings anchors; /* named *.otf2 */
    og_strings orphans; /* stems of definitions or events with no anchor of their name */
    og_strings folders; /* to search further */
    og_strings others;
} listing;

static void sort_entry(listing *found, char *path)
{
    og_strings *list = &found->others;
    if (!og_is_folder(path)) {
        char *stem = without_extension(path);
        if (og_ends_with(path, ".otf2"))
            list = &found->anchors;
        else if (og_ends_with(path, ".def") && !has_with_ending(stem, ".otf2") &&
                 !is_event_folder(stem) && og_has_otf2_header(path))
            OG_PUSH(found->orphans, og_copy(stem));
        free(stem);
    } else if (has_with_ending(path, ".otf2")) {
        /* A folder with an anchor of its name is that anchor's events, even if it cannot be
         * read. */
        if (!has_with_ending(path, ".def") && !is_event_folder(path))
            list = &found->folders;
    } else if (is_event_folder(path)) {
        list = &found->orphans;
    } else {
        list = &found->folders;
    }
    OG_PUSH(*list, path);
}

static int list_folder(const char *folder, listing *found)
{
    og_strings names = {0};
    const int error = og_list_folder(folder, &names);
    OG_EACH (name, names)
        sort_entry(found, og_join_path(folder, *name));
    og_strings_free(&names);
    return error;
}

static void listing_free(listing *found)
{
    og_strings_free(&found->anchors);
    og_strings_free(&found->orphans);
    og_strings_free(&found->folders);
    og_strings_free(&found->others);
}

static void add_source(og_sources *sources, const char *anchor, const char *stem)
{
    og_source source = {og_copy(og_text_or(anchor, stem)), .stem = og_copy(stem)};
    if (anchor)
        source.anchor = og_copy(anchor);
    OG_PUSH(*sources, source);
}

static bool lacks_only_events(const char *stem)
{
    return !og_may_exist(stem) && has_with_ending(stem, ".def");
}

/* If exactly one folder of events has neither anchor nor definitions, removes it from the list and
 * returns it. Otherwise NULL. */
static char *take_stray_events(og_strings *orphans)
{
    char **stray = NULL;
    OG_EACH (stem, *orphans) {
        if (has_with_ending(*stem, ".def"))
            continue;
        if (stray)
            return NULL;
        stray = stem;
    }
    if (!stray)
        return NULL;
    char *folder = *stray;
    *stray = orphans->items[--orphans->count];
    return folder;
}

/* An anchor may have been renamed. If it has no definitions or events of its own name, it is paired
 * with the only orphan beside it, which is then taken off the list. */
static void add_anchor(og_sources *sources, const char *anchor, og_strings *orphans)
{
    char *stem = NULL;
    if (has_definitions_or_events(anchor))
        stem = og_copy(anchor);
    else
        stem = without_extension(anchor);
    if (!has_definitions_or_events(stem) && orphans->count == 1 && og_looks_like_anchor(anchor)) {
        free(stem);
        stem = orphans->items[--orphans->count];
    }
    add_source(sources, anchor, stem);
    if (lacks_only_events(stem))
        OG_LAST(*sources).stray_events = take_stray_events(orphans);
    free(stem);
}

static void add_named_anchor(og_sources *sources, const char *anchor)
{
    listing beside = {0};
    char *stem = without_extension(anchor);
    char *folder = og_parent_path(anchor);
    if (!og_is_folder(stem))
        list_folder(folder, &beside);
    add_anchor(sources, anchor, &beside.orphans);
    listing_free(&beside);
    OG_FREE(folder, stem);
}

/* An anchor with another extension, or none, still belongs to the definitions and events of its
 * name. */
static void add_orphan(og_sources *sources, const char *stem, const listing *found)
{
    const char *anchor = NULL;
    OG_EACH (other, found->others) {
        const bool is_related = found->orphans.count == 1 ||
                                (og_starts_with(*other, stem) && (*other)[strlen(stem)] == '.');
        if (!anchor && is_related && og_looks_like_anchor(*other))
            anchor = *other;
    }
    add_source(sources, anchor, stem);
}

og_diagnosis *og_add_faulty_source(og_sources *sources, const char *name)
{
    OG_PUSH(*sources,
            (og_source){.name = og_copy(name), .fault = og_alloc(1, sizeof(og_diagnosis))});
    return OG_LAST(*sources).fault;
}

/* Links may lead in a circle, or to the same run twice. */
static bool is_new_folder(og_id_map *seen, const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || og_id_map_add(seen, og_hash(status.st_dev, status.st_ino));
}

OG_COMPARATOR(compare_names, og_source, strverscmp(a->name, b->name))

/* A copy that was made during finishing, and again afterwards, has both archives. */
static bool is_abandoned_archive(const char *folder)
{
    if (!og_ends_with(folder, "/" OG_JOURNAL_FOLDER "/" OG_JOURNAL_STAGING_FOLDER))
        return false;
    char *anchor = og_join_path(folder, "../../" OG_ANCHOR_FILE);
    const bool is_abandoned = og_may_exist(anchor);
    free(anchor);
    return is_abandoned;
}

static void search_folder(const char *folder, og_sources *sources, og_strings *queue)
{
    listing found = {0};
    const int error = list_folder(folder, &found);
    /* A process that is being recorded may just have renamed its folder. */
    if (error && error != ENOENT) {
        const og_framing framing = og_failed_to_open(error);
        og_diagnose_file(og_add_faulty_source(sources, folder), folder, &framing);
    }
    OG_EACH (anchor, found.anchors)
        add_anchor(sources, *anchor, &found.orphans);
    OG_EACH (stem, found.orphans)
        add_orphan(sources, *stem, &found);
    OG_EACH (below, found.folders)
        OG_PUSH(*queue, og_copy(*below));
    listing_free(&found);
}

void og_search_for_sources(const char *top, og_sources *sources)
{
    const size_t first = sources->count;
    og_id_map seen = {0};
    og_strings queue = {0};
    OG_PUSH(queue, og_copy(top));
    for (size_t i = 0; i < queue.count; i++) {
        const char *folder = queue.items[i];
        if (!is_new_folder(&seen, folder) || (i && is_abandoned_archive(folder)))
            continue;
        if (og_has_open_journal(folder))
            OG_PUSH(*sources, (og_source){.name = og_join_path(folder, OG_ANCHOR_FILE),
                                          .journal = og_copy(folder)});
        else
            search_folder(folder, sources, &queue);
    }
    if (sources->count > first)
        og_sort(sources->items + first, sources->count - first, sizeof(og_source), compare_names);
    og_strings_free(&queue);
    og_id_map_free(&seen);
}

/* If `events` is the renamed event folder of an archive beside it, adds that archive. Returns
 * whether it did. */
static bool add_owner_of_events(og_sources *sources, const char *events)
{
    char *folder = og_parent_path(events);
    listing beside = {0};
    og_sources archives = {0};
    list_folder(folder, &beside);
    OG_EACH (anchor, beside.anchors)
        add_anchor(&archives, *anchor, &beside.orphans);
    const size_t before = sources->count;
    OG_EACH (archive, archives) {
        if (archive->stray_events &&
            strcmp(og_base_name(archive->stray_events), og_base_name(events)) == 0) {
            OG_PUSH(*sources, *archive);
            *archive = (og_source){0};
        }
    }
    og_sources_free(&archives);
    listing_free(&beside);
    free(folder);
    return sources->count > before;
}

/* The user may name the folder of events itself, or stand in it. */
static void add_event_folder(og_sources *sources, const char *path)
{
    char *real = og_base_name(path)[0] == '.' ? realpath(path, NULL) : NULL;
    const char *stem = og_text_or(real, path);
    char *anchor = og_format("%s.otf2", stem);
    if (og_may_exist(anchor))
        add_source(sources, anchor, stem);
    else if (!add_owner_of_events(sources, stem))
        add_source(sources, NULL, stem);
    OG_FREE(anchor, real);
}

static void find_in_folder(const char *path, og_sources *sources)
{
    char *folder = og_copy(path);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/'; length--)
        folder[length - 1] = '\0';
    if (is_event_folder(folder))
        add_event_folder(sources, folder);
    else
        og_search_for_sources(folder, sources);
    free(folder);
}

static char *find_in_file(const char *path, og_sources *sources)
{
    const size_t first = sources->count;
    const bool is_named_anchor = og_ends_with(path, ".otf2");
    /* A pipe is not probed, since that would consume its bytes. */
    bool is_packed = !is_named_anchor;
    if (og_is_regular(path))
        is_packed = !og_looks_like_anchor(path);
    char *error = NULL;
    if (is_packed)
        error = og_find_packed_sources(path, "", sources, &is_packed);
    /* A crash can leave an anchor full of zeros, which is also an empty tar. */
    if (!is_packed || (is_named_anchor && !error && sources->count == first))
        add_named_anchor(sources, path);
    return error;
}

char *og_find_sources(const char *path, og_sources *sources)
{
    const size_t first = sources->count;
    if (og_is_folder(path)) {
        find_in_folder(path, sources);
        return og_finish_recordings(sources, first, OG_FINISH_IF_ENDED);
    }
    if (og_may_exist(path))
        return find_in_file(path, sources);
    char *file = og_file_on_path(path);
    bool is_packed = false;
    char *error = NULL;
    if (file)
        error = og_find_packed_sources(file, path + strlen(file), sources, &is_packed);
    free(file);
    if (!is_packed)
        return og_format("%s: no such file or folder", path);
    return error;
}

static void list_files_in(const char *folder, bool takes_all, og_strings *files)
{
    og_strings names = {0};
    og_list_folder(folder, &names);
    OG_EACH (name, names)
        if (takes_all || og_ends_with(*name, ".evt") || og_ends_with(*name, ".def"))
            OG_PUSH(*files, og_join_path(folder, *name));
    og_strings_free(&names);
}

static void list_files_of(const og_source *source, og_strings *files)
{
    if (source->anchor)
        OG_PUSH(*files, og_copy(source->anchor));
    if (source->stem) {
        OG_PUSH(*files, og_format("%s.def", source->stem));
        list_files_in(og_text_or(source->stray_events, source->stem), false, files);
    }
    if (source->journal) {
        char *journal = og_join_path(source->journal, OG_JOURNAL_FOLDER);
        list_files_in(journal, true, files);
        free(journal);
    }
}

og_strings og_list_input_files(const char *path)
{
    og_strings files = {0};
    og_sources sources = {0};
    char *packed = og_file_on_path(path);
    if (packed)
        OG_PUSH(files, packed);
    else if (og_is_folder(path))
        find_in_folder(path, &sources);
    else if (og_is_regular(path))
        add_named_anchor(&sources, path);
    OG_EACH (source, sources)
        list_files_of(source, &files);
    og_sources_free(&sources);
    return files;
}

og_sources og_list_sources(const char *folder)
{
    og_sources sources = {0};
    if (og_is_folder(folder))
        find_in_folder(folder, &sources);
    return sources;
}

void og_close_gaps(og_sources *sources, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < sources->count; i++)
        if (sources->items[i].name)
            sources->items[kept++] = sources->items[i];
    sources->count = kept;
}

void og_source_free(og_source *source)
{
    OG_FREE(source->name, source->anchor, source->stem, source->stray_events, source->journal);
    if (source->fault)
        og_diagnosis_free(source->fault);
    free(source->fault);
}

void og_sources_free(og_sources *sources)
{
    OG_EACH (source, *sources)
        og_source_free(source);
    free(sources->items);
    *sources = (og_sources){0};
}
