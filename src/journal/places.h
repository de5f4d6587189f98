/* Finds the source file, line and function of each site of a journal. */
#pragma once

#include "journal/journal.h"

typedef struct {
    /* Without lines, MODULE+0xOFFSET, or the symbol of a function that calls libc. It is empty if
     * the site has no address. */
    char *file;
    char *function;
    uint32_t line;
    /* 0 unless the line has several constructs of this kind. Those of one function then count from
     * 1. */
    uint32_t instance;
} og_place;

/* One for each site. The caller frees the array and the strings. `missing` is set to a module
 * whose build is gone, if there is one. */
og_place *og_find_places(const og_journal *journal, const char **missing);
