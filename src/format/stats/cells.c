#include "format/stats/cells.h"

#include "analysis/callers.h"

#include <ctype.h>
#include <stdio.h>

enum {
    MAX_LABEL_WIDTH = 40,
    MAX_COLUMN_WIDTH = 60,
    MAX_LOCATION_WIDTH = 300
};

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

/* std::map<…>::operator< for std::map<int, long>::operator<. The caller frees it. */
static char *without_template_arguments(const char *name)
{
    og_writer out = {0};
    unsigned depth = 0;
    while (*name) {
        const size_t word = og_starts_with(name, "operator") ? strlen("operator") : 0;
        const size_t length = word ? word + strspn(name + word, "<=>-") : 1;
        depth -= depth && *name == '>';
        if (!depth)
            og_put_bytes(&out, name, length);
        if (*name == '<' && !depth++)
            og_put(&out, "…");
        name += length;
    }
    return og_take_text(&out);
}

void og_put_name(og_writer *out, const og_names *names, const char *name)
{
    const char *location = og_short_place(names, name);
    char *brief = strstr(location, "::") && strlen(location) >= MAX_COLUMN_WIDTH
                      ? without_template_arguments(location)
                      : NULL;
    location = og_text_or(brief, location);
    const char *colon = strchr(location, ':');
    const bool is_place = (colon && (isdigit((unsigned char)colon[1]) || colon[1] == ':')) ||
                          strstr(location, OG_FROM);
    og_put_shortened(out, location, is_place ? MAX_LOCATION_WIDTH : MAX_LABEL_WIDTH);
    free(brief);
}

static size_t width_of_name(const og_names *names, const char *name)
{
    og_writer shown = {0};
    og_put_name(&shown, names, name);
    const size_t width = count_characters(og_writer_text(&shown));
    og_writer_finish(&shown);
    return width;
}

void og_fit_name(size_t *width, const og_names *names, const char *name)
{
    const size_t own = width_of_name(names, name) + 1;
    *width = OG_MAX(*width, OG_MIN(own, (size_t)MAX_COLUMN_WIDTH));
}

void og_put_name_cell(og_writer *out, const og_names *names, const char *name, size_t width)
{
    og_put_name(out, names, name);
    put_spaces(out, width, width_of_name(names, name));
}

void og_put_number_cell(og_writer *out, const char *text, size_t width)
{
    put_spaces(out, width, count_characters(text));
    og_put(out, text);
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
void og_put_csv_cell(og_writer *out, const char *text)
{
    og_put(out, ",");
    if (!text || !*text)
        return;
    const char first = text[strspn(text, " ")];
    const bool is_formula = first && strchr("=+-@\t\n", first);
    og_put_text_after(out, is_formula ? "\"'" : "\"", text, OG_TEXT_CSV);
    og_put(out, "\"");
}
