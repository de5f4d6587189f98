#include "otf2/shared_sources.h"

#include "base/files.h"
#include "base/pooling.h"
#include "base/scratch.h"
#include "otf2/recordings.h"

/* Those from `first` on. The others have none of them yet. */
static void take_from_first(const og_analysers *analysers, og_sources *sources, size_t first)
{
    og_sources rows = {0};
    og_strings texts = {0};
    for (size_t i = first; i < sources->count; i++) {
        const og_source *each = &sources->items[i];
        const char *const own[] = {each->name, each->anchor, each->stem, each->stray_events,
                                   each->journal};
        OG_PUSH(rows, *each);
        for (size_t j = 0; j < OG_COUNT(own); j++)
            if (own[j])
                OG_PUSH(texts, og_copy(own[j]));
    }
    OG_GATHER(analysers, rows);
    og_gather_strings(analysers, &texts);
    /* A pointer that has come tells only whether there is something. */
    size_t next = 0;
    for (size_t i = 0; i < rows.count && analysers->own; i++) {
        og_source each = rows.items[i];
        char **const fields[] = {&each.name, &each.anchor, &each.stem, &each.stray_events,
                                 &each.journal};
        for (size_t j = 0; j < OG_COUNT(fields); j++)
            if (*fields[j])
                *fields[j] = og_copy(texts.items[next++]);
        if (each.fault)
            each.fault = og_alloc(1, sizeof *each.fault);
        OG_PUSH(*sources, each);
    }
    for (size_t i = first; i < sources->count; i++)
        if (sources->items[i].fault)
            og_pool_diagnosis(analysers, sources->items[i].fault);
    og_strings_free(&texts);
    free(rows.items);
}

/* A job that was killed leaves a journal for each rank. What fails here is tried again, and told,
 * by the search that follows. */
static void finish_journals(const og_analysers *analysers, const char *path)
{
    og_sources listed = {0};
    if (!analysers->own && og_is_folder(path))
        listed = og_list_sources(path);
    og_strings journals = {0};
    OG_EACH (source, listed)
        if (source->journal)
            OG_PUSH(journals, og_copy(source->journal));
    og_sources_free(&listed);
    og_gather_strings(analysers, &journals);
    const size_t mark = og_scratch_mark();
    for (og_range own = og_share_evenly(analysers, journals.count); own.first < own.end;
         own.first++) {
        char *place = NULL;
        (void)!og_finish_journal(journals.items[own.first], OG_FINISH_IF_ENDED, &place);
        free(place);
        og_scratch_remove(mark);
    }
    og_strings_free(&journals);
    og_any(analysers, false); /* the search must wait for all */
}

char *og_find_shared_sources(const og_analysers *analysers, const char *path, og_sources *sources)
{
    if (!analysers)
        return og_find_sources(path, sources);
    finish_journals(analysers, path);
    const size_t first = sources->count;
    const size_t mark = og_scratch_mark();
    char *error = NULL;
    if (!analysers->own) {
        error = og_find_sources(path, sources);
        og_identify_runs(sources);
    }
    if (!og_any(analysers, og_scratch_mark() > mark)) {
        take_from_first(analysers, sources, first);
        return og_first_text(analysers, error);
    }
    if (analysers->own)
        error = og_find_sources(path, sources);
    error = og_first_text(analysers, error);
    if (!error && og_any(analysers, og_greatest(analysers, sources->count) != sources->count))
        error =
            og_format("%s has changed while it was read; try again once its run has ended", path);
    while (error && sources->count > first)
        og_source_free(&sources->items[--sources->count]);
    return error;
}
