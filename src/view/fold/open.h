/* Opens a folded or merged node, as --open does. */
#pragma once

#include "view/view.h"

/* Makes a view of the nodes of `selected` that the node called `name` stands for. Returns NULL or,
 * if no node has that name, a message for the caller to free. */
OG_MUST_CHECK char *og_open_fold(og_view **opened, og_view *selected, const char *name);
