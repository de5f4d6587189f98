/* DOT, for users and for Graphviz's layout. */
#pragma once

#include "format/format.h"

/* `style` must outlive the result. */
og_dot_writer og_dot_writer_for(const og_style_options *style);
/* The same, but each node's tooltip is a placeholder: "tooltip:" and the node's number. */
og_dot_writer og_dot_writer_with_placeholders(const og_style_options *style);
