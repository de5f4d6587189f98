/* What a folded or merged node holds. */
#pragma once

#include "view/view.h"

/* Gives the nodes of `selected` that the named one stands for. Returns NULL or, if there is no such
 * node, a message for the caller to free. */
OG_MUST_CHECK char *og_open_fold(og_view **opened, og_view *selected, const char *name);
