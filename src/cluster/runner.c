#include "cluster/runner.h"

#include "base/text.h"
#include "base/threads.h"
#include "cli/convert/convert.h"
#include "cli/jobs/runner.h"
#include "input/shared_sources.h"

/* NULL while this analyser works alone: during a small job, and after a failed start. */
static const og_analysers *analysers;
static size_t default_threads;

/* Options are checked against the files that each node sees, so some analysers may end while others
 * go on. Each comes here once, before any other collective call, and learns whether all go on. */
static bool start_together(bool has_ended)
{
    static bool has_asked;
    if (has_asked)
        return analysers;
    has_asked = true;
    const uint32_t first = og_first_with(analysers, has_ended);
    if (first != OG_NONE && !has_ended)
        og_trouble(
            "analyser %u cannot use the files that are named; put them where all nodes see them",
            first);
    if (first != OG_NONE)
        analysers = NULL;
    return analysers;
}

static bool find_sources(const char *path, og_sources *sources)
{
    return start_together(false) && og_accept(og_find_shared_sources(analysers, path, sources));
}

static void load_run(og_run *run, const og_source *sources, size_t count,
                     const og_load_request *request)
{
    og_load_request shared = *request;
    shared.analysers = analysers;
    og_load_run(run, sources, count, &shared);
}

static bool is_small(const og_jobs *jobs, size_t job)
{
    return jobs->is_small && jobs->is_small(jobs->data, job);
}

/* Shares out the small jobs, which each analyser does alone. Returns the text of each job, after a
 * digit for its status. */
static og_strings run_small_jobs(const og_jobs *jobs, size_t count)
{
    og_strings results = {0};
    const og_analysers *all = analysers;
    const og_range own = og_share_evenly(all, count);
    analysers = NULL;
    for (size_t job = own.first; job < own.end; job++) {
        if (!is_small(jobs, job))
            continue;
        og_writer text = {0};
        const og_exit status = jobs->work(jobs->data, job, &text);
        OG_PUSH(results, og_format("%d%s", (int)status, og_writer_text(&text)));
        og_writer_finish(&text);
    }
    analysers = all;
    og_gather_strings(all, &results);
    return results;
}

/* There are no worker processes here, since MPI does not survive a fork. */
static void run_jobs(const og_jobs *jobs, size_t count, size_t cores)
{
    og_set_threads(cores ? cores : default_threads);
    og_strings results = run_small_jobs(jobs, count);
    for (size_t job = 0, next = 0; job < count; job++) {
        if (next < results.count && is_small(jobs, job)) {
            const char *result = results.items[next++];
            jobs->done(jobs->data, job, (og_exit)(result[0] - '0'), result + 1);
            continue;
        }
        og_writer text = {0};
        const og_exit status = jobs->work(jobs->data, job, &text);
        jobs->done(jobs->data, job, status, og_writer_text(&text));
        og_writer_finish(&text);
    }
    og_strings_free(&results);
}

static og_exit finish_recording(const char *folder)
{
    if (!start_together(false))
        return OG_EXIT_TROUBLE;
    const og_finished_journals done =
        og_finish_shared_journals(analysers, folder, OG_FINISH_IN_PLACE);
    og_exit status = OG_EXIT_DONE;
    if (!done.traces)
        status = og_trouble("%s holds no recording", folder);
    else if (done.failures)
        status =
            og_trouble("%s journal%s kept unfinished, such as %s", og_grouped(done.failures).text,
                       og_one_or_many(done.failures, " is", "s are"), done.first_failure);
    free(done.first_failure);
    return status;
}

static bool holds_anywhere(bool holds_here)
{
    return og_any(analysers, holds_here);
}

og_exit og_convert_on_analysers(int argc, char **argv)
{
    og_convert_settings settings;
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_conversion(argc, argv, &settings, &operands, &status))
        return status;
    const og_view_request *view = &settings.options.conversion.view;
    if (analysers &&
        (view->kind != OG_VIEW_CONSTRUCTS || og_selects_part(&view->selection) || settings.folder))
        return og_trouble("analysers draw only the constructs of one whole run; give --view "
                          "constructs, and no -d, --task, --phase, --process or --open");
    if (analysers && settings.options.conversion.format->content == OG_SHOWS_TABLES)
        return og_trouble("analysers write no database; write it with otter-graph, or use "
                          "stats --json and stats --csv");
    if (og_own_number(analysers))
        settings.output = NULL;
    return og_run_conversion(&settings, operands);
}

og_exit og_run_on_analysers(const og_analysers *all, size_t threads,
                            og_exit (*command)(int argc, char **argv), int argc, char **argv)
{
    analysers = all;
    default_threads = threads;
    og_current_runner = (og_runner){
        find_sources,   load_run,
        run_jobs,       finish_recording,
        holds_anywhere, "standard input reaches only one analyser; give the trace as a file"};
    const og_exit status = command(argc, argv);
    start_together(true);
    return (og_exit)og_greatest(all, status);
}
