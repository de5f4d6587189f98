/* A command's options: one table serves the parser and --help. */
#pragma once

#include "app/options.h"
#include "cli/cli.h"

/* Reads an option's value into `to`. Returns NULL, or what is wrong as a message for the caller to
 * free. `option` has its dashes, and `value` is NULL if none is given. */
typedef char *og_value_reader(void *to, const char *option, const char *value);

/* A row with neither `is_given` nor `read` is one of the shared options of app/options.h. */
typedef struct {
    const char *name;     /* NULL ends the table */
    char letter;          /* or 0 */
    const char *argument; /* NULL if it takes none; in brackets if it may be left out */
    const char *help;
    bool *is_given;
    og_value_reader *read;
    void *to;
} og_option;

typedef struct {
    const char *name; /* as typed: "otter-graph validate" */
    const char *introduction, *epilogue;
} og_command;

typedef struct {
    char **items;
    size_t count;
} og_operands;

/* Returns whether the command should run. If not, it has printed help or an error, and `status`
 * is what to exit with. */
OG_MUST_CHECK bool og_parse_options(const og_command *command, const og_option *options,
                                    og_options *shared, int argc, char **argv,
                                    og_operands *operands, og_exit *status);

/* Whether `mistake` is NULL. If not, it is printed and freed. */
OG_MUST_CHECK bool og_accept(char *mistake);
/* For any text. `to` is a const char **. */
og_value_reader og_read_text;
/* For a number from 0 up, which `unit` may follow. */
OG_MUST_CHECK char *og_read_real(const char *option, const char *value, const char *unit,
                                 double *real);

/* Rows that several commands have. */
#define OG_JOBS_OPTION "jobs", 'j', "N", .help = "use N cores; by default, all available cores"
#define OG_SOURCE_OPTION                                                                           \
    "source", 0, "DIR", .help = "quote each finding's source line, found below DIR"
