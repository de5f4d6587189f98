#include "cli/jobs/runner.h"

#include "cli/options.h"

static bool find_sources(const char *path, og_sources *sources)
{
    return og_accept(og_find_sources(path, sources));
}

static bool holds_anywhere(bool holds_here)
{
    return holds_here;
}

og_runner og_current_runner = {find_sources,        og_load_run,    og_run_in_workers,
                               og_finish_recording, holds_anywhere, NULL};
