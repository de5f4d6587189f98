#include "format/cells.h"

#include <stdio.h>

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static void put_spaces(og_writer *out, size_t width, size_t used)
{
    og_put_format(out, "%*s", (int)(OG_MAX(width, used + 1) - used), "");
}

void og_put_name_cell(og_writer *out, const char *text, size_t width)
{
    og_writer shortened = {0};
    og_put_shortened(&shortened, text, width - 1);
    og_put(out, og_writer_text(&shortened));
    put_spaces(out, width, count_characters(og_writer_text(&shortened)));
    og_writer_finish(&shortened);
}

void og_put_number_cell(og_writer *out, const char *text, size_t width)
{
    put_spaces(out, width, count_characters(text));
    og_put(out, text);
}

og_short_text og_percent(uint64_t part, uint64_t whole)
{
    og_short_text result;
    double percent = 0;
    if (whole)
        percent = 100.0 * (double)part / (double)whole;
    (void)snprintf(result.text, sizeof result.text, "%.0f%%", percent);
    return result;
}
