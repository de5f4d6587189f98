/* Graphviz's HTML-like labels, which can mix sizes and colours. */
#pragma once

#include "base/writer.h"

/* Writes untrusted text. A newline ends a line that is aligned left. */
void og_put_html(og_writer *out, const char *text);
/* The same for a paragraph, in lines of about `width` characters. */
void og_put_html_paragraph(og_writer *out, const char *text, size_t width);
