/* Whether two runs have graphs of one shape. */
#pragma once

#include "store/store.h"

/* NULL if they have; else where they first differ, for the caller to free. */
char *og_first_difference(const og_store *old, const og_store *new);
