#include "cli/jobs/fellows.h"

static struct {
    const og_analysers *analysers;
    size_t threads;
    bool is_alone, has_met, lacks_some;
} fellows;

const og_analysers *og_fellows(void)
{
    return fellows.is_alone ? NULL : fellows.analysers;
}

size_t og_threads_of_fellow(void)
{
    return fellows.threads;
}

void og_work_alone(bool is_alone)
{
    fellows.is_alone = is_alone;
}

/* Options are checked against the files that each node sees, so some may end where others go on.
 * Either way, each answers this call once. */
static void call_roll(bool gives_up)
{
    if (fellows.has_met)
        return;
    fellows.has_met = true;
    const uint32_t first = og_first_with(fellows.analysers, gives_up);
    fellows.lacks_some = first != OG_NONE;
    if (fellows.lacks_some && !gives_up)
        og_trouble(
            "analyser %u cannot use the files that are named; put them where all nodes see them",
            first);
}

bool og_meet_fellows(void)
{
    call_roll(false);
    return !fellows.lacks_some;
}

og_exit og_run_among(const og_analysers *analysers, size_t threads,
                     og_exit (*command)(int argc, char **argv), int argc, char **argv)
{
    fellows.analysers = analysers;
    fellows.threads = threads;
    const og_exit status = command(argc, argv);
    call_roll(true);
    return (og_exit)og_greatest(analysers, status);
}
