/* The callers of a construct, and how they tell it from the others at its place. */
#pragma once

#include "base/names.h"

/* As places, innermost first. The caller frees them. */
og_strings og_list_callers(const og_names *names, uint32_t site);
/* Writes " from main.c:20" for the callers that tell the site from the others on its line. Returns
 * whether they also tell it from the line's other instances. */
bool og_put_telling_callers(og_writer *out, const og_names *names, uint32_t site);
/* Whether `wanted`, such as " from solve.c:7 from main.c:20", names callers of the site in their
 * order. It may skip any. */
bool og_has_callers(const og_names *names, uint32_t site, const char *wanted);
/* Equal in two builds for the same function with the same callers. 0 if the site has none. */
uint64_t og_hash_callers(const og_names *names, uint32_t site);

#define OG_FROM " from "
