/* A command's options: one table serves the parser and --help. */
#pragma once

#include "app/options.h"
#include "cli/cli.h"

typedef struct {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* NULL if it takes none; in brackets if it may be left out */
    const char *help;
} og_option;

typedef struct {
    const char *name; /* as typed: "otter-graph validate" */
    const char *introduction, *epilogue;
    const og_option *options;
    size_t option_count;
    /* Takes the option at `index` of the table, unless it is one of app/options.h, which the parser
     * takes itself. False, after a message, if its value is wrong. */
    bool (*take)(void *settings, size_t index, const char *value);
} og_command;

typedef struct {
    char **items;
    size_t count;
} og_operands;

/* Returns whether the command should run. If not, it has printed help or an error, and `status`
 * is what to exit with. */
OG_MUST_CHECK bool og_parse_options(const og_command *command, int argc, char **argv,
                                    og_options *shared, void *settings, og_operands *operands,
                                    og_exit *status);

/* Whether `mistake` is NULL. If not, it is printed and freed. */
OG_MUST_CHECK bool og_accept(char *mistake);
/* False, after a message, unless `value` is a number from 0 up, which `unit` may follow. */
OG_MUST_CHECK bool og_take_real(const char *option, const char *value, const char *unit,
                                double *real);

/* Rows that several commands have. */
#define OG_JOBS_OPTION "jobs", 'j', "N", "use N cores; by default, all that are allowed"
#define OG_SOURCE_OPTION "source", 0, "DIR", "show each finding's line, from the code below DIR"
