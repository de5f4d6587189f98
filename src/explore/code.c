#include "explore/code.h"

#include "format/stats/source_lines.h"

enum {
    LINES_BEFORE = 6,
    LINES_AFTER = 14,
    MAX_LINE_BYTES = 400
};

/* Those from `first` to `last`, as far as the text has them. */
static og_strings cut_lines(const char *text, uint64_t first, uint64_t last)
{
    og_strings lines = {0};
    for (uint64_t line = 1; line <= last && *text; line++) {
        const size_t length = strcspn(text, "\r\n");
        if (line >= first)
            OG_PUSH(lines, og_format("%.*s%s", (int)OG_MIN(length, (size_t)MAX_LINE_BYTES), text,
                                     length > MAX_LINE_BYTES ? "…" : ""));
        text = og_next_line(text);
    }
    return lines;
}

static void put_lines(og_json *json, const char *text, uint64_t line)
{
    const uint64_t first = OG_MAX(og_saturating_sub(line, LINES_BEFORE), (uint64_t)1);
    og_strings lines = cut_lines(text, first, line + LINES_AFTER);
    if (first + lines.count > line) {
        og_json_number(json, "first_line", first);
        og_json_open(json, "lines", '[');
        OG_EACH (each, lines)
            og_json_text(json, NULL, *each);
        og_json_close(json, ']');
    }
    og_strings_free(&lines);
}

void og_put_code(og_json *json, const char *folder, const og_names *names, uint32_t site)
{
    const char *path = og_file_of(names, site);
    const uint32_t line = og_site_at(names, site).line;
    og_json_text(json, "file", og_short_place(names, path));
    og_json_number(json, "line", line);
    char *text = og_read_source(folder, names, site);
    if (text)
        put_lines(json, text, line);
    free(text);
}
