/* DOT, for users and for Graphviz's layout. */
#pragma once

#include "format/format.h"

/* The look must outlive the drawer. */
og_drawer og_drawer_for(const og_look *look);
/* The same, but each node's tooltip is "tooltip:" and its number. */
og_drawer og_drawer_with_marks(const og_look *look);
