#include "format/stats/source_lines.h"

#include "base/io/files.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

enum {
    MAX_FILE_BYTES = 64 << 20,
    MAX_LINE_CHARACTERS = 200
};

/* Opens a file only if it lies below `root` once symbolic links are followed. -1 on failure. */
static int open_below(const char *root, const char *relative, uint64_t *size)
{
    char *joined = og_join_path(root, relative);
    char *real = realpath(joined, NULL);
    int file = -1;
    if (real && og_starts_with(real, root) && (real[strlen(root)] == '/' || strcmp(root, "/") == 0))
        file = og_open_regular(real, size);
    OG_FREE(real, joined);
    return file;
}

/* The sources may have moved, so leading folders are dropped from the path one by one, as long as
 * the rest differs from the paths of the trace's other files. */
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

char *og_read_source(const char *folder, const og_names *names, uint32_t site)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    uint64_t size = 0;
    const char *path = og_file_of(names, site);
    const int file =
        og_site_at(names, site).line && *path ? open_source(folder, names, path, &size) : -1;
    if (file < 0)
        return NULL;
    size = OG_MIN(size, MAX_FILE_BYTES);
    char *text = og_alloc(size + 1, 1);
    if (og_read_at(file, text, size, 0) < 0)
        *text = '\0';
    close(file);
    const size_t mark = strlen(byte_order_mark);
    if (og_starts_with(text, byte_order_mark))
        memmove(text, text + mark, size + 1 - mark);
    return text;
}

/* Compilers end a line at LF, CRLF or CR. */
const char *og_next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + (*line != '\0') + og_starts_with(line, "\r\n");
}

static char *copy_line(const char *text, uint32_t number)
{
    for (uint32_t line = 1; line < number && *text; line++)
        text = og_next_line(text);
    if (!*text)
        return NULL;
    text += strspn(text, " \t");
    size_t length = strcspn(text, "\r\n");
    while (length && strchr(" \t", text[length - 1]))
        length--;
    char *whole = og_format("%.*s", (int)length, text);
    og_writer shown = {0};
    og_put_shortened(&shown, whole, MAX_LINE_CHARACTERS);
    free(whole);
    return og_take_text(&shown);
}

char *og_read_source_line(const char *folder, const og_names *names, uint32_t site)
{
    char *text = og_read_source(folder, names, site);
    char *line = text ? copy_line(text, og_site_at(names, site).line) : NULL;
    free(text);
    return line;
}
