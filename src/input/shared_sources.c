#include "input/shared_sources.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "distributed/pooling.h"
#include "input/helpers.h"

#include <errno.h>

/* Copies the first analyser's sources, from `first` on, to the other analysers. */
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
    /* A pointer from another process only tells whether the field is set. */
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

static og_strings list_journals(const og_analysers *analysers, const char *folder,
                                bool omits_helpers, size_t *traces)
{
    og_sources listed = {0};
    if (!analysers->own && og_is_folder(folder))
        listed = og_list_sources(folder);
    if (omits_helpers)
        og_leave_out_helpers(&listed, 0);
    *traces = og_greatest(analysers, listed.count);
    og_strings journals = {0};
    OG_EACH (source, listed)
        if (source->journal)
            OG_PUSH(journals, og_copy(source->journal));
    og_sources_free(&listed);
    og_gather_strings(analysers, &journals);
    return journals;
}

og_finished_journals og_finish_shared_journals(const og_analysers *analysers, const char *folder,
                                               og_finish_mode mode)
{
    og_finished_journals result = {0};
    og_strings journals =
        list_journals(analysers, folder, mode != OG_FINISH_IN_PLACE, &result.traces);
    for (og_range own = og_share_evenly(analysers, journals.count); own.first < own.end;
         own.first++) {
        char *place = NULL;
        const int error = og_finish_journal(journals.items[own.first], mode, &place);
        free(place);
        if (!error || (mode == OG_FINISH_ONLY_IF_ENDED && og_is_fault_of_journal(error)))
            continue;
        if (!result.failures++)
            result.first_failure = og_format("%s: %s", journals.items[own.first],
                                             error == EBUSY ? "its process may still run"
                                                            : og_describe_failure(error));
    }
    og_strings_free(&journals);
    result.failures = og_sum(analysers, result.failures);
    result.first_failure = og_first_text(analysers, result.first_failure);
    return result;
}

/* A job that was killed leaves a journal for each rank. Returns NULL or a message. */
static char *finish_journals(const og_analysers *analysers, const char *path)
{
    const og_finished_journals done =
        og_finish_shared_journals(analysers, path, OG_FINISH_ONLY_IF_ENDED);
    char *message = NULL;
    if (done.failures)
        message = og_format("%s; once the job has ended, make archives of its journals with "
                            "mpirun otter-graph-mpi record --finish %s",
                            done.first_failure, path);
    free(done.first_failure);
    return message;
}

char *og_find_shared_sources(const og_analysers *analysers, const char *path, og_sources *sources)
{
    if (!analysers)
        return og_find_sources(path, sources);
    char *error = finish_journals(analysers, path);
    if (error)
        return error;
    const size_t first = sources->count;
    const size_t mark = og_scratch_mark();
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
