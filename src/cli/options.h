/* A command's options: one table serves the parser and --help. */
#pragma once

#include "cli/cli.h"
#include "graph/focus.h"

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
    /* Takes the option at `index` of the table. False, after a message, if its value is wrong. */
    bool (*take)(void *settings, size_t index, const char *value);
} og_command;

typedef struct {
    char **items;
    size_t count;
} og_operands;

/* Returns whether the command should run. If not, it has printed help or an error, and `status`
 * is what to exit with. */
OG_MUST_CHECK bool og_parse_options(const og_command *command, int argc, char **argv,
                                    void *settings, og_operands *operands, og_exit *status);

/* False, after a message, unless `value` is a whole number in the range. */
OG_MUST_CHECK bool og_take_number(const char *option, const char *value, uint64_t min, uint64_t max,
                                  uint64_t *number);
/* The same for any number from 0 up, which `unit` may follow. */
OG_MUST_CHECK bool og_take_real(const char *option, const char *value, const char *unit,
                                double *real);
/* The place of `value` among `choices`; their count, after a message, if it is none of them. */
size_t og_take_choice(const char *option, const char *value, const char *const *choices,
                      size_t count);

/* Every command that reads traces has this option. */
#define OG_JOBS_OPTION "jobs", 'j', "N", "use N cores; by default, all that are allowed"
bool og_take_jobs(const char *value, uint64_t *cores);

#define OG_SOURCE_OPTION "source", 0, "DIR", "show each finding's line, from the code below DIR"
bool og_take_source(const char *value, const char **folder);
/* For the options named task, phase and process. */
bool og_take_selection(const char *option, const char *value, og_selection *selection);
