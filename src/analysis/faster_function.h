/* The what-if that makes a function faster. */
#pragma once

#include "analysis/weights.h"

/* Divides the time in a function, its callees included, by `factor`. The weights must own their
 * columns. False if no stack has a function of that name. */
OG_MUST_CHECK bool og_speed_up_function(og_weights *weights, const char *name, double factor);

/* After another what-if: makes the samples follow their nodes, whose work was `before`. */
void og_rescale_samples(og_weights *weights, const og_column *before);
