/* Finds the source file, line and function of each site of a journal. */
#pragma once

#include "journal/debug_info.h"
#include "journal/journal.h"

typedef struct {
    char *file; /* without debug information, MODULE+0xOFFSET; empty with no address */
    char *function;
    uint32_t line;
    /* 0 unless the line has several constructs of this kind. Those of one function then count from
     * 1. */
    uint32_t instance;
} og_place;

/* NULL if the build that ran is gone. */
og_debug_info *og_open_module(const og_journal *journal, const og_journal_site *site);
/* One for each site. The caller frees the array and the strings. `missing` is set to a module
 * whose build is gone, if there is one. */
og_place *og_find_places(const og_journal *journal, const char **missing);
