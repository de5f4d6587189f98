#include "analysis/scaling/identity.h"

/* The sites of a run's constructs: those that have a line, or those that have only a name. */
static og_id_map list_sites(const og_series *series, size_t run, bool have_lines)
{
    og_id_map found = {0};
    OG_EACH (row, series->constructs.rows)
        if (row->line_key && row->has_line == have_lines &&
            (row->by_run[run].of[OG_TIME_NS] || row->by_run[run].of[OG_PIECES]))
            og_id_map_add(&found, row->line_key);
    return found;
}

typedef enum {
    UNKNOWN,
    SAME,
    DIFFERENT
} verdict;

/* A small run may leave out constructs, as one rank does its sends. So half of the fewer lines are
 * enough. */
static verdict compare_sites(const og_series *series, const size_t runs[2], bool have_lines)
{
    og_id_map both[] = {list_sites(series, runs[0], have_lines),
                        list_sites(series, runs[1], have_lines)};
    og_id_map shared = {0};
    OG_EACH (row, series->constructs.rows)
        if (og_id_map_get(&both[0], row->line_key) != OG_NONE &&
            og_id_map_get(&both[1], row->line_key) != OG_NONE)
            og_id_map_add(&shared, row->line_key);
    const size_t fewer = OG_MIN(both[0].count, both[1].count);
    const verdict found = 2 * shared.count >= fewer ? SAME : DIFFERENT;
    og_id_map_free(&both[0]);
    og_id_map_free(&both[1]);
    og_id_map_free(&shared);
    return fewer ? found : UNKNOWN;
}

/* A program may make more tasks for more threads, but hardly fewer. */
static bool explains_tasks(const og_series_run *small, const og_series_run *large)
{
    const double ratio = og_ratio(large->cores, small->cores);
    return (double)large->tasks >= 0.8 * (double)small->tasks &&
           (double)large->tasks <= 1.25 * ratio * ratio * (double)small->tasks;
}

/* `runs` are the one on fewer cores, and the other. */
static char *why_different(const og_series *series, const size_t runs[2])
{
    const og_series_run *a = &series->runs.items[runs[0]];
    const og_series_run *b = &series->runs.items[runs[1]];
    const verdict by_lines = compare_sites(series, runs, true);
    const bool has_commands = a->command && b->command;
    if (by_lines == SAME)
        return NULL;
    if (has_commands && strcmp(a->command, b->command) != 0)
        return og_format("one ran %s, and the other %s", a->command, b->command);
    if (by_lines == DIFFERENT)
        return og_copy("most of their constructs are at different lines");
    if (!has_commands && compare_sites(series, runs, false) == DIFFERENT)
        return og_copy("most of their tasks or calls have different names");
    if (!has_commands && !a->ranks != !b->ranks && a->cores > 1)
        return og_copy("only one uses MPI");
    if (!has_commands && !explains_tasks(a, b))
        return og_format("one has %s tasks, and the other %s", og_grouped(a->tasks).text,
                         og_grouped(b->tasks).text);
    return NULL;
}

char *og_find_other_program(const og_series *series)
{
    const size_t largest = OG_LAST(series->sizes).runs.items[0];
    for (size_t run = 0; run < series->runs.count; run++) {
        char *reason = why_different(series, (size_t[]){run, largest});
        if (!reason)
            continue;
        char *message =
            og_format("%s and %s are not runs of one program: %s. otter-graph diff "
                      "compares two programs",
                      series->runs.items[run].path, series->runs.items[largest].path, reason);
        free(reason);
        return message;
    }
    return NULL;
}

bool og_names_its_program(const og_series *series)
{
    OG_EACH (row, series->constructs.rows)
        if (row->has_line)
            return true;
    return series->runs.items[0].command;
}
