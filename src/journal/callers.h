/* Lists the callers of a site. */
#pragma once

#include "journal/places.h"
#include "journal/stack_places.h"

/* NULL unless a symbol of the program's names the function. The caller frees it. */
char *og_name_from_symbol(og_debug_info *info, const char *symbol, uint64_t address);
/* Fills in the site's callers. Its place, and those of all earlier sites, must be known. */
void og_find_callers(og_modules *modules, og_place *places, uint32_t site,
                     const og_site_stack *stack);
/* A deep recursion hides its first caller. Such a site gets the callers of the shallower calls, if
 * those agree. */
void og_complete_callers(const og_journal *journal, og_place *places);
