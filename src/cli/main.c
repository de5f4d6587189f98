#include "cli/cli.h"
#include "cli/jobs/progress_line.h"
#include "cli/jobs/runner.h"
#include "cli/own_cores.h"
#include "journal/writers.h"

static const struct {
    const char *name;
    og_exit (*run)(int argc, char **argv);
} commands[] = {
    {"validate", og_validate_command},
    {"stats", og_stats_command},
    {"diff", og_diff_command},
    {"explore", og_explore_command},
};

int main(int argc, char **argv)
{
    og_restore_cores();
    og_watch_writers(og_show_finishing);
    /* The program that it runs must inherit the signals as they are. */
    if (argc > 1 && strcmp(argv[1], "record") == 0)
        return (int)og_record_command(argc - 1, argv + 1);
    og_tune_allocator();
    if (argc > 1 && strcmp(argv[1], "scale") == 0)
        return (int)og_scale_command(argc - 1, argv + 1);
    og_install_handlers();
    for (size_t i = 0; i < OG_COUNT(commands) && argc > 1; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return (int)commands[i].run(argc - 1, argv + 1);
    return (int)og_convert_command(argc, argv);
}
