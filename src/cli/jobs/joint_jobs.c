/* How analysers do a list of jobs: the small ones side by side, and then each other one together.
 */
#include "base/threads.h"
#include "cli/jobs/fellows.h"
#include "cli/jobs/workers.h"

static bool is_for_one(const og_jobs *jobs, size_t job)
{
    return jobs->is_for_one && jobs->is_for_one(jobs->data, job);
}

/* Returns the text of each, after a digit for its status. */
static og_strings do_small_jobs(const og_jobs *jobs, size_t count)
{
    og_strings results = {0};
    const og_range own = og_share_evenly(og_fellows(), count);
    og_work_alone(true);
    for (size_t job = own.first; job < own.end; job++) {
        if (!is_for_one(jobs, job))
            continue;
        og_writer text = {0};
        const og_exit status = jobs->work(jobs->data, job, &text);
        OG_PUSH(results, og_format("%d%s", (int)status, og_writer_text(&text)));
        og_writer_finish(&text);
    }
    og_work_alone(false);
    og_gather_strings(og_fellows(), &results);
    return results;
}

void og_run_jobs_together(const og_jobs *jobs, size_t count, size_t cores)
{
    og_set_threads(cores ? cores : og_threads_of_fellow());
    og_strings results = do_small_jobs(jobs, count);
    for (size_t job = 0, next = 0; job < count; job++) {
        if (next < results.count && is_for_one(jobs, job)) {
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
