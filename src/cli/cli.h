/* The commands, and the messages that they share. */
#pragma once

#include "base/writer.h"

typedef enum {
    OG_EXIT_DONE = 0,
    OG_EXIT_INVALID = 1, /* a trace is invalid, or a check failed */
    OG_EXIT_TROUBLE = 2, /* wrong usage, no such input, or no way to write the output */
} og_exit;

/* `argv` starts with the command's name. */
og_exit og_convert_command(int argc, char **argv);
og_exit og_validate_command(int argc, char **argv);
og_exit og_stats_command(int argc, char **argv);
og_exit og_diff_command(int argc, char **argv);
og_exit og_explore_command(int argc, char **argv);
/* It installs the signal handlers itself, once any programs have run. */
og_exit og_scale_command(int argc, char **argv);
/* Returns the status of the program that it runs. */
og_exit og_record_command(int argc, char **argv);
/* record --finish */
og_exit og_finish_recording(const char *folder);
/* record --add-mpi */
og_exit og_add_mpi(const char *compiler);

/* One line that starts with the program's name, made safe for a terminal. */
OG_PRINTF(2, 3) void og_put_message(og_writer *out, const char *format, ...);
/* The same, on standard error. Returns OG_EXIT_TROUBLE. */
OG_PRINTF(1, 2) og_exit og_trouble(const char *format, ...);
void og_print_to_stderr(const char *text);
/* Writes to standard output, and says so if that fails. */
og_exit og_print(const char *text);
/* The same for the text of a writer to memory, which it ends. */
og_exit og_print_collected(og_writer *text);
bool og_wants_colour(int descriptor);
