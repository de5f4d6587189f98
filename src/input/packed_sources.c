#include "input/packed_sources.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "base/text.h"
#include "input/recordings.h"
#include "input/unpack.h"

#include <errno.h>

enum {
    MAX_PATHS_TRIED = 1000
};

static bool is_part_of(const og_source *source, const char *path)
{
    const char *name = og_base_name(path);
    if (source->journal) {
        char *journal = og_join_path(source->journal, OG_JOURNAL_FOLDER);
        /* A copy of a module only adds source lines. */
        const bool is_part =
            og_is_within(path, journal) && !og_starts_with(name, OG_JOURNAL_MODULE_FILE);
        free(journal);
        return is_part;
    }
    if (!source->stem || !og_starts_with(path, source->stem))
        return false;
    const char *rest = path + strlen(source->stem);
    if (*rest == '/')
        return og_ends_with(name, ".evt") || og_ends_with(name, ".def");
    return !*rest || strcmp(rest, ".otf2") == 0 || strcmp(rest, ".def") == 0;
}

static void refuse(og_diagnosis *diagnosis, const og_special_entry *special)
{
    og_diagnose(diagnosis, OG_UNSAFE_ARCHIVE, "%.200s %s", special->name, special->fault);
}

/* A link or a device in the packed file is a fault of the trace that needs that file. If no trace
 * was found, the link may stand where one should be. */
static void blame_specials(const og_unpacked *unpacked, const char *folder, og_sources *found)
{
    if (!found->count && unpacked->specials.count) {
        og_diagnosis *fault = og_add_faulty_source(found, folder);
        OG_EACH (special, unpacked->specials)
            refuse(fault, special);
        return;
    }
    OG_EACH (special, unpacked->specials) {
        char *path = og_join_path(folder, special->name);
        OG_EACH (source, *found) {
            if (!is_part_of(source, path))
                continue;
            if (!source->fault)
                source->fault = og_alloc(1, sizeof *source->fault);
            refuse(source->fault, special);
        }
        free(path);
    }
}

/* Moves the sources at or below `member` to `sources`, and names them by the packed file. */
static char *choose(og_sources *found, const char *file, const char *member, const char *folder,
                    og_sources *sources)
{
    const size_t first = sources->count;
    char *tidy = og_tidy_path(member);
    char *wanted = og_join_path(folder, tidy);
    OG_EACH (source, *found) {
        if (*tidy && !og_is_within(source->name, wanted) &&
            strcmp(og_text_or(source->stem, ""), wanted) != 0)
            continue;
        OG_PUSH(*sources, *source);
        OG_LAST(*sources).name = og_format("%s%s", file, source->name + strlen(folder));
        free(source->name);
        *source = (og_source){0};
    }
    char *error = NULL;
    if (found->count && sources->count == first)
        error = og_format("%s has no trace at %s; name one that it has, such as %s%s", file, tidy,
                          file, found->items[0].name + strlen(folder));
    OG_FREE(wanted, tidy);
    return error;
}

char *og_find_packed_sources(const char *file, const char *member, og_sources *sources,
                             bool *is_packed)
{
    og_packed_file *packed = og_packed_open(file);
    *is_packed = packed;
    if (!packed)
        return NULL;
    og_unpacked unpacked = {0};
    char *folder = og_scratch_folder();
    if (folder)
        og_unpack(packed, og_base_name(file), folder, &unpacked);
    else
        unpacked.write_error = errno;
    og_packed_close(packed);

    const size_t first = sources->count;
    char *error = NULL;
    if (!folder || unpacked.write_error) {
        error = og_format("cannot unpack %s: %s; set TMPDIR to a folder with room", file,
                          strerror(unpacked.write_error));
    } else if (og_has_errors(&unpacked.diagnosis)) {
        *og_add_faulty_source(sources, file) = unpacked.diagnosis;
        unpacked.diagnosis = (og_diagnosis){0};
    } else {
        og_sources found = {0};
        og_search_for_sources(folder, &found);
        blame_specials(&unpacked, folder, &found);
        error = choose(&found, file, member, folder, sources);
        og_sources_free(&found);
    }
    og_unpacked_free(&unpacked);
    free(folder);
    if (error)
        return error;
    return og_finish_recordings(sources, first, OG_FINISH_IN_SCRATCH);
}

static bool has_entries(const char *path)
{
    og_packed_file *packed = og_is_regular(path) ? og_packed_open(path) : NULL;
    if (!packed)
        return false;
    const bool has_any = og_packed_entries(packed);
    og_packed_close(packed);
    return has_any;
}

char *og_first_packed_file(const char *folder)
{
    if (!og_is_folder(folder))
        return NULL;
    og_strings queue = {0};
    OG_PUSH(queue, og_copy(folder));
    char *found = NULL;
    for (size_t i = 0; i < queue.count && i < MAX_PATHS_TRIED && !found; i++) {
        const char *path = queue.items[i];
        og_strings names = {0};
        if (has_entries(path))
            found = og_copy(path);
        else if (queue.count < MAX_PATHS_TRIED)
            og_list_folder(path, &names);
        OG_EACH (name, names)
            OG_PUSH(queue, og_join_path(path, *name));
        og_strings_free(&names);
    }
    og_strings_free(&queue);
    return found;
}
