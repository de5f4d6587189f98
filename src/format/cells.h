/* Cells of a table on a terminal. */
#pragma once

#include "base/text.h"

enum {
    OG_NAME_WIDTH = 26
};

/* Safe for a terminal, shortened and padded on the right. */
void og_put_name_cell(og_writer *out, const char *text, size_t width);
/* Padded on the left, with at least one space. */
void og_put_number_cell(og_writer *out, const char *text, size_t width);
og_short_text og_percent(uint64_t part, uint64_t whole);
