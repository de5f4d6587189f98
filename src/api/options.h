/* Lists of "name" and "name=value". Each function here words its refusal, and returns false. */
#pragma once

#include "base/memory.h"

typedef struct {
    const char *name;
    /* One of these three, or none for an option that takes no value. */
    const char *const *choices; /* ends with NULL */
    uint64_t max;               /* of a number */
    bool takes_text;
    uint64_t min;
    const char *usual; /* the value if none is given, or NULL if one must be */
} og_api_option;

/* Zeroed if the option is not given. */
typedef struct {
    bool is_given;
    uint64_t number; /* or the place among the choices */
    const char *text;
} og_api_value;

/* `values` has one for each of the `count` known options, and borrows from `given`. */
OG_MUST_CHECK bool og_read_options(const char *const *given, const og_api_option *known,
                                   size_t count, og_api_value *values);
/* `names` ends with NULL, and `what` is what they are. */
OG_MUST_CHECK bool og_find_name(const char *name, const char *const *names, const char *what,
                                size_t *index);
