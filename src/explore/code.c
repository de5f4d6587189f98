#include "explore/code.h"

#include "base/files.h"

#include <unistd.h>

enum {
    MAX_FILE_BYTES = 64 << 20,
    LINES_BEFORE = 6,
    LINES_AFTER = 14,
    MAX_LINE_BYTES = 400
};

/* Links are followed before the check. -1 on failure. */
static int open_below(const char *root, const char *relative, uint64_t *size)
{
    char *joined = og_join_path(root, relative);
    char *real = realpath(joined, NULL);
    int file = -1;
    if (real && og_starts_with(real, root) && (real[strlen(root)] == '/' || strcmp(root, "/") == 0))
        file = og_open_regular(real, size);
    free(real);
    free(joined);
    return file;
}

/* It finds the file that og_read_source_line does. */
static int open_source(const char *folder, const og_names *names, const char *path, uint64_t *size)
{
    char *root = realpath(folder, NULL);
    const char *shortest = og_short_place(names, path);
    int file = -1;
    for (const char *tail = path; root && file < 0 && tail <= shortest;
         tail += strcspn(tail, "/") + 1)
        file = open_below(root, tail, size);
    free(root);
    return file;
}

/* Those from `first` to `last`, as far as the text has them. */
static og_strings cut_lines(const char *text, uint64_t first, uint64_t last)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (og_starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    og_strings lines = {0};
    /* Compilers end a line at LF, CRLF or CR. */
    for (uint64_t line = 1; line <= last && *text; line++) {
        const size_t length = strcspn(text, "\r\n");
        if (line >= first)
            OG_PUSH(lines, og_format("%.*s%s", (int)OG_MIN(length, (size_t)MAX_LINE_BYTES), text,
                                     length > MAX_LINE_BYTES ? "…" : ""));
        text += length;
        text += (*text != '\0') + og_starts_with(text, "\r\n");
    }
    return lines;
}

static void put_lines(og_json *json, const char *text, uint64_t line)
{
    const uint64_t first = OG_MAX(og_excess(line, LINES_BEFORE), (uint64_t)1);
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
    uint64_t size = 0;
    const int file = line && *path ? open_source(folder, names, path, &size) : -1;
    if (file < 0)
        return;
    size = OG_MIN(size, (uint64_t)MAX_FILE_BYTES);
    char *text = og_alloc(size + 1, 1);
    if (og_read_at(file, text, size, 0) > 0)
        put_lines(json, text, line);
    close(file);
    free(text);
}
