/* The options that the commands and the library share, and the checks of their values.
 *
 * A function that returns `char *` returns NULL, or what is wrong as a message that the caller
 * frees. It spells the option as the user did: "--depth" on a command line, "depth" in the library.
 */
#pragma once

#include "app/convert.h"

enum {
    OG_MAX_JOBS = 1024
};

/* Zeroed, it has the defaults. It borrows the strings that it is given. */
typedef struct {
    og_conversion conversion;
    bool recovers;
    uint64_t jobs; /* 0 for all usable cores */
} og_options;

/* Sets a shared option. `value` is NULL if none is given. After a mistake, do not use `options`. */
OG_MUST_CHECK char *og_set_option(og_options *options, const char *option, const char *value);

/* `choices` ends with NULL. */
OG_MUST_CHECK char *og_read_choice(const char *option, const char *value,
                                   const char *const *choices, size_t *index);
OG_MUST_CHECK char *og_read_number(const char *option, const char *value, uint64_t min,
                                   uint64_t max, uint64_t *number);
OG_MUST_CHECK char *og_read_format(const char *option, const char *value,
                                   const og_output_format **format);

/* Options that cannot go together. Each interface names the cure in its own syntax. */
typedef struct {
    const char *for_command, *for_library; /* both NULL if there is no conflict */
    bool lacks_graphviz;
} og_conflict;

/* Call it once all options are set: it also completes the view's request. Without a format, it
 * checks only the view. */
og_conflict og_check_conversion(og_conversion *conversion);
