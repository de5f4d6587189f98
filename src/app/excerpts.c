#include "app/excerpts.h"

#include "base/io/files.h"
#include "base/progress.h"
#include "import/import.h"

#include <sys/stat.h>

enum {
    MIN_TRACE_BYTES = 4 << 20
};

bool og_is_worth_excerpt(const og_focus *focus, const og_source *sources, size_t count)
{
    if ((!focus->from_ns && !focus->to_ns) || og_needs_windows(focus))
        return false;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count && bytes < MIN_TRACE_BYTES; i++) {
        og_strings names = {0};
        if (sources[i].stem)
            og_list_folder(sources[i].stem, &names);
        OG_EACH (name, names) {
            char *path = og_join_path(sources[i].stem, *name);
            struct stat status;
            bytes += stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
            free(path);
        }
        og_strings_free(&names);
    }
    return bytes >= MIN_TRACE_BYTES;
}

bool og_survey_trace(og_excerpt *excerpt, const og_source *sources, size_t count)
{
    og_forget_survey(excerpt);
    og_names names = {0};
    og_diagnosis diagnosis = {0};
    og_run_outline outline;
    const og_record_sink sink = og_survey_sink_new(excerpt, &names);
    og_current_progress->stage = OG_READING;
    const bool is_valid =
        og_import(sources, count, NULL, &sink, &outline, &diagnosis) && !og_has_errors(&diagnosis);
    og_current_progress->events = 0;
    og_survey_sink_free(&sink);
    og_diagnosis_free(&diagnosis);
    og_names_free(&names);
    return is_valid && !excerpt->is_unfit;
}

/* Such a fault may be the excerpt's own. If it is the trace's, the whole says more about it. */
static bool has_doubtful_fault(const og_diagnosis *diagnosis)
{
    static const og_code codes[] = {OG_UNKNOWN_TASK,      OG_DUPLICATE_TASK, OG_UNFINISHED_TASK,
                                    OG_UNBALANCED_REGION, OG_TIME_REVERSED,  OG_UNMATCHED_MESSAGE};
    for (size_t i = 0; i < OG_COUNT(codes); i++)
        if (og_has_fault(diagnosis, codes[i]))
            return true;
    return og_has_errors(diagnosis);
}

/* Places each process where the axis has it. Returns whether all had their spans already. */
static bool confirm_places(og_excerpt *excerpt, const og_model *model)
{
    const og_focus focus = {.from_ns = excerpt->from_ns, .to_ns = excerpt->to_ns};
    bool are_right = true;
    for (uint32_t i = 0; i < OG_MIN(excerpt->processes.count, model->processes.count); i++) {
        const og_window span = og_bounds_of(&focus, model, i);
        const og_ticks kept = excerpt->processes.items[i].kept;
        if (span.from > span.to || !excerpt->processes.items[i].is_placed)
            continue;
        are_right &= kept.from <= span.from && span.to <= kept.to;
        og_place_process(excerpt, i, (og_ticks){span.from, span.to});
    }
    return are_right;
}

og_excerpt_verdict og_judge_excerpt(og_excerpt *excerpt, og_model *model, og_diagnosis *diagnosis)
{
    if (excerpt->is_unfit || (excerpt->unmatched && !excerpt->is_cut_short))
        return OG_NEEDS_WHOLE_TRACE;
    if (excerpt->has_grown)
        return OG_NEEDS_SECOND_PASS;
    if (!model || has_doubtful_fault(diagnosis))
        return OG_NEEDS_WHOLE_TRACE;
    if (!confirm_places(excerpt, model))
        return OG_NEEDS_SURVEY;
    model->messages = OG_MIN(excerpt->sends, excerpt->receives);
    model->collectives = excerpt->collectives;
    if (excerpt->has_tasks)
        og_forget_fault(diagnosis, OG_NO_TASKS);
    return OG_EXCERPT_SERVES;
}
