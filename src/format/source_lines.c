#include "format/source_lines.h"

#include "base/files.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

enum {
    MAX_FILE_BYTES = 64 << 20,
    MAX_LINE_CHARACTERS = 200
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

/* The sources may have moved, so the path loses one folder after another, as long as it stays
 * distinct from those of the trace's other files. */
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

static char *copy_line(char *text, uint32_t number)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (og_starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    /* Compilers end a line at LF, CRLF or CR. */
    for (uint32_t line = 1; line < number && *text; line++) {
        text += strcspn(text, "\r\n");
        text += (*text != '\0') + og_starts_with(text, "\r\n");
    }
    if (!*text)
        return NULL;
    text += strspn(text, " \t");
    size_t length = strcspn(text, "\r\n");
    while (length && strchr(" \t", text[length - 1]))
        length--;
    text[length] = '\0';
    og_writer shown = {0};
    og_put_shortened(&shown, text, MAX_LINE_CHARACTERS);
    char *line = og_copy(og_writer_text(&shown));
    og_writer_finish(&shown);
    return line;
}

char *og_read_source_line(const char *folder, const og_names *names, uint32_t site)
{
    const uint32_t number = og_site_at(names, site).line;
    uint64_t size = 0;
    int file = -1;
    if (number && *og_file_of(names, site))
        file = open_source(folder, names, og_file_of(names, site), &size);
    if (file < 0)
        return NULL;
    size = OG_MIN(size, MAX_FILE_BYTES);
    char *text = og_alloc(size + 1, 1);
    char *line = NULL;
    if (og_read_at(file, text, size, 0) > 0)
        line = copy_line(text, number);
    close(file);
    free(text);
    return line;
}
