/* Whether runs are of one program. */
#pragma once

#include "analysis/scaling/series.h"

/* Returns NULL or, if two runs are of different programs, a message for the caller to free. */
OG_MUST_CHECK char *og_find_other_program(const og_series *series);
/* Whether the runs have anything to tell programs apart by: source lines, or a command. */
bool og_names_its_program(const og_series *series);
