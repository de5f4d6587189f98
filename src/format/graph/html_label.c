#include "format/graph/html_label.h"

#include "base/text.h"

void og_put_html(og_writer *out, const char *text)
{
    og_writer line = {0};
    for (;; text++) {
        if (*text == '\\') /* Graphviz reads escapes such as \N even here */
            og_put_bytes(&line, text, 1);
        if (*text && *text != '\n') {
            og_put_bytes(&line, text, 1);
            continue;
        }
        og_put_text(out, og_writer_text(&line), OG_TEXT_XML);
        line.count = 0;
        if (!*text)
            break;
        og_put(out, "<br align=\"left\"/>");
    }
    og_writer_finish(&line);
}

/* A number stays with the word after it, which may be its unit. */
static size_t length_of_word(const char *text)
{
    const size_t length = strcspn(text, " ");
    if (text[length] && strspn(text, "0123456789.") == length)
        return length + 1 + strcspn(text + length + 1, " ");
    return length;
}

void og_put_html_paragraph(og_writer *out, const char *text, size_t width)
{
    og_writer lines = {0};
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        const size_t length = length_of_word(text);
        const bool breaks = column + length >= width;
        if (column)
            og_put(&lines, breaks ? "\n" : " ");
        column = (breaks ? 0 : column) + length + 1;
        char *word = og_format("%.*s", (int)length, text);
        og_put_shortened(&lines, word, width);
        free(word);
        text += length;
    }
    og_put(&lines, "\n");
    og_put_html(out, og_writer_text(&lines));
    og_writer_finish(&lines);
}
