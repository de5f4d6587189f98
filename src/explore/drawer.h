/* Draws as the report does, but for the names of folds. Those are for the command line, and grow
 * with each opening. */
#pragma once

#include "layout/graphviz.h"

/* `usual` must outlive the result. */
og_dot_writer og_drawer_without_names(const og_dot_writer *usual);
