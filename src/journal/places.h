/* Finds the source file, line and function of each site of a journal. */
#pragma once

#include "journal/journal.h"

typedef struct {
    /* Without lines, a function's name, or else MODULE+0xOFFSET. It is empty if the site has no
     * address. */
    char *file;
    char *function;
    char *holder; /* the function that makes the call, which may be the system's */
    uint32_t line;
    /* 0 unless the line has several constructs of this kind. Those of one function then count from
     * 1. */
    uint32_t instance;
    og_strings callers; /* as places, innermost first */
    bool is_of_caller;  /* the call's own line is the system's, or unknown */
    bool lacks_first_caller;
    bool is_labelled; /* `function` is a label from Kokkos */
} og_place;

/* One for each site. `missing` is set to a module
 * whose build is gone, if there is one. */
og_place *og_find_places(const og_journal *journal, const char **missing);
void og_free_places(og_place *places, size_t count);
