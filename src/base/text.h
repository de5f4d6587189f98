/* Untrusted text made safe for each format, and numbers made easy to read. */
#pragma once

#include "base/writer.h"

typedef enum {
    OG_TEXT_PLAIN,     /* no syntax; line breaks and tabs stay */
    OG_TEXT_TERMINAL,  /* one line */
    OG_TEXT_XML,       /* content or a quoted attribute */
    OG_TEXT_JSON,      /* inside a string */
    OG_TEXT_CSV,       /* inside a quoted cell */
    OG_TEXT_DOT,       /* inside a quoted string */
    OG_TEXT_DOT_LABEL, /* the same, where Graphviz also reads entities */
    OG_TEXT_FOLDED,    /* a name in a folded stack */
} og_syntax;

/* Writes `text` as valid UTF-8, escaped for that syntax. Control characters and bytes that are not
 * UTF-8 are spelt out as \xE9. */
void og_put_text(og_writer *out, const char *text, og_syntax syntax);
/* The same after `lead`, which is not escaped. */
void og_put_text_after(og_writer *out, const char *lead, const char *text, og_syntax syntax);
/* `text` on one line, with its middle left out if it has more than `max` characters. */
void og_put_shortened(og_writer *out, const char *text, size_t max);

/* Safe text as a paragraph of 80 columns, which begins with `lead` and is then indented. */
void og_put_wrapped(og_writer *out, const char *lead, const char *text);

/* Returned by value, so that it can stand in an argument list: og_grouped(n).text. */
typedef struct {
    char text[32];
} og_short_text;

/* 64,600 */
og_short_text og_grouped(uint64_t number);
/* Three digits and a unit: 20.1 ms */
og_short_text og_duration(uint64_t ns);
/* 25% */
og_short_text og_percent(uint64_t part, uint64_t whole);

static inline const char *og_one_or_many(uint64_t count, const char *one, const char *many)
{
    if (count == 1)
        return one;
    return many;
}

static inline const char *og_plural(uint64_t count)
{
    return og_one_or_many(count, "", "s");
}

/* `text`, unless that is NULL. */
static inline const char *og_text_or(const char *text, const char *otherwise)
{
    if (text)
        return text;
    return otherwise;
}

/* `lead`, and then "1 task", "1,024 tasks" or "2 processes". */
void og_put_counted(og_writer *out, const char *lead, uint64_t count, const char *noun);

/* Writes the text with each run of digits as "#", so that "cell 12" and "cell 7" give the same. */
void og_put_pattern(og_writer *out, const char *text);
uint64_t og_hash_text(const char *text, bool ignores_numbers);

bool og_starts_with(const char *text, const char *prefix);
bool og_ends_with(const char *text, const char *suffix);
/* What follows the last slash. */
const char *og_base_name(const char *path);
/* Digits only, within 64 bits. */
OG_MUST_CHECK bool og_parse_number(const char *text, uint64_t *number);
