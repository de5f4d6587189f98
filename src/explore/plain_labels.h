/* Writes DOT as the report does, but leaves the names of folds out of the labels. Those names are
 * for --open, and get longer with each fold that is opened. */
#pragma once

#include "layout/graphviz.h"

/* `usual` must outlive the result. */
og_dot_writer og_without_fold_names(const og_dot_writer *usual);
