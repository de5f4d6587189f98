/* Finds the constructs of one version of a program in another, whose lines may have moved. */
#pragma once

#include "base/names.h"

typedef struct {
    const char *name; /* matched by, if the site has no line */
    uint32_t site;
    uint32_t kind; /* only constructs of the same kind match */
} og_matchable;

typedef struct {
    const og_names *names;
    OG_ARRAY(og_matchable) list;
} og_matchables;

/* For each old construct: the index of its match among the new, or OG_NONE. The caller frees the
 * array. Within a function, constructs match in the order of their lines. */
uint32_t *og_match_constructs(const og_matchables *old, const og_matchables *new);
