#include "base/text.h"

#include "base/containers/id_map.h"

#include <stdio.h>

/* dot refuses a quoted string over 16,384 bytes; escaping makes a byte at most five. */
enum {
    DOT_PIECE_BYTES = 2000
};

enum {
    PARAGRAPH_WIDTH = 80
};

static bool is_printable(uint32_t code)
{
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders_text =
        (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    const bool is_no_character =
        (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
    return !is_control && !reorders_text && !is_no_character;
}

/* The bytes of the printable character at `text`; 0 if there is none. */
static size_t printable_length(const char *text)
{
    static const uint32_t min_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return is_printable(bytes[0]);
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    const size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    if (code < min_code[length] || !is_printable(code))
        return 0;
    return length;
}

static const char *const escapes[][128] = {
    [OG_TEXT_PLAIN] = {['\n'] = "\n", ['\t'] = "\t"},
    [OG_TEXT_TERMINAL] = {['\n'] = "\\n", ['\t'] = "\\t"},
    [OG_TEXT_XML] = {['\n'] = "&#10;",
                     ['\t'] = "&#9;",
                     ['"'] = "&quot;",
                     ['&'] = "&amp;",
                     ['<'] = "&lt;",
                     ['>'] = "&gt;"},
    /* A web page would take "</script>" for the end of its data. */
    [OG_TEXT_JSON] =
        {['<'] = "\\u003c", ['\n'] = "\\n", ['\t'] = "\\t", ['"'] = "\\\"", ['\\'] = "\\\\"},
    [OG_TEXT_CSV] = {['\n'] = "\n", ['\t'] = "\t", ['"'] = "\"\""},
    [OG_TEXT_DOT] = {['\n'] = "\\n", ['\t'] = "\t", ['"'] = "\\\"", ['\\'] = "\\\\"},
    [OG_TEXT_DOT_LABEL] =
        {['\n'] = "\\n", ['\t'] = " ", ['"'] = "\\\"", ['\\'] = "\\\\", ['&'] = "&amp;"},
    [OG_TEXT_FOLDED] = {['\n'] = "\\n", ['\t'] = "\\t", [';'] = "\\x3B"},
};

/* Writes one character and returns the bytes that it took. */
static size_t put_character(og_writer *out, const char *text, og_syntax syntax)
{
    const unsigned char byte = (unsigned char)*text;
    if (byte < 128 && escapes[syntax][byte]) {
        og_put(out, escapes[syntax][byte]);
        return 1;
    }
    const size_t length = printable_length(text);
    if (length) {
        og_put_bytes(out, text, length);
        return length;
    }
    static const char hex[] = "0123456789ABCDEF";
    og_put(out, og_text_or(escapes[syntax]['\\'], "\\"));
    og_put_bytes(out, (const char[]){'x', hex[byte >> 4], hex[byte & 15]}, 3);
    return 1;
}

/* Writes the ASCII at the start of `text` that needs no escape, up to `max` bytes, and returns its
 * length. */
static OG_INLINE size_t put_plain(og_writer *out, const char *text, og_syntax syntax, size_t max)
{
    const unsigned char *bytes = (const unsigned char *)text;
    char *to = og_reserve(out, max);
    size_t length = 0;
    for (; bytes[length] - 0x20U < 0x5F && !escapes[syntax][bytes[length]] && length < max;
         length++)
        to[length] = text[length];
    out->count += length;
    return length;
}

void og_put_text(og_writer *out, const char *text, og_syntax syntax)
{
    const bool is_dot = syntax == OG_TEXT_DOT || syntax == OG_TEXT_DOT_LABEL;
    for (const char *piece = text; *text;) {
        if (is_dot && text - piece > DOT_PIECE_BYTES) {
            og_put(out, "\" + \"");
            piece = text;
        }
        const size_t plain = put_plain(out, text, syntax, DOT_PIECE_BYTES);
        text += plain ? plain : put_character(out, text, syntax);
    }
}

void og_put_text_after(og_writer *out, const char *lead, const char *text, og_syntax syntax)
{
    og_put(out, lead);
    og_put_text(out, text, syntax);
}

static const char *next_character(const char *text)
{
    const size_t length = printable_length(text);
    return text + OG_MAX(length, (size_t)1);
}

void og_put_shortened(og_writer *out, const char *text, size_t max)
{
    size_t count = put_plain(out, text, OG_TEXT_PLAIN, max);
    if (!text[count])
        return;
    out->count -= count;
    for (const char *at = text + count; *at; at = next_character(at))
        count++;
    /* The end stays because it often holds what tells labels apart: a line or an index. */
    const size_t tail = max / 3;
    size_t head = count;
    if (count > max)
        head = max - tail - 1;
    for (size_t i = 0; *text; i++, text = next_character(text)) {
        if (i == head)
            og_put(out, "…");
        if (i >= head && i + tail < count)
            continue;
        if (*text == '\n' || *text == '\t')
            og_put(out, " ");
        else
            put_character(out, text, OG_TEXT_PLAIN);
    }
}

void og_put_wrapped(og_writer *out, const char *lead, const char *text)
{
    og_put(out, lead);
    for (size_t column = strlen(lead); *text; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        if (column + 1 + length > PARAGRAPH_WIDTH) {
            og_put(out, "\n ");
            column = 1;
        }
        og_put(out, " ");
        og_put_bytes(out, text, length);
        column += 1 + length;
        text += length;
    }
    og_put(out, "\n");
}

og_short_text og_percent(uint64_t part, uint64_t whole)
{
    og_short_text result;
    const double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    (void)snprintf(result.text, sizeof result.text, "%.0f%%", percent);
    return result;
}

og_short_text og_grouped(uint64_t number)
{
    char reversed[sizeof(og_short_text)];
    size_t length = 0;
    do {
        if (length % 4 == 3)
            reversed[length++] = ',';
        reversed[length++] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    og_short_text result = {{0}};
    for (size_t i = 0; i < length; i++)
        result.text[i] = reversed[length - 1 - i];
    return result;
}

void og_put_counted(og_writer *out, const char *lead, uint64_t count, const char *noun)
{
    const char *ending = og_plural(count);
    if (count != 1 && (og_ends_with(noun, "s") || og_ends_with(noun, "ch")))
        ending = "es";
    og_put_format(out, "%s%s %s%s", lead, og_grouped(count).text, noun, ending);
}

og_short_text og_duration(uint64_t ns)
{
    static const char units[][sizeof " µs"] = {" ns", " µs", " ms", " s"};
    /* The value is digits * 10^exponent nanoseconds. */
    unsigned exponent = 0;
    uint64_t digits = ns;
    for (; digits > 999 && exponent < 9; ns /= 10, exponent++)
        digits = ns / 10 + (ns % 10 >= 5);
    const unsigned unit = (exponent + 2) / 3;
    const unsigned decimals = unit * 3 - exponent;
    og_short_text result = {{0}};
    size_t length = 0;
    if (digits > 999) {
        result = og_grouped(digits);
        length = strlen(result.text);
    }
    for (unsigned power = 3, value = 100; digits <= 999 && power-- > 0; value /= 10) {
        if (digits >= value || !power)
            result.text[length++] = (char)('0' + digits / value % 10);
        if (decimals && power == decimals)
            result.text[length++] = '.';
    }
    memcpy(result.text + length, units[unit], sizeof *units);
    return result;
}

/* Passes one byte or a whole run of digits, and returns that byte or `for_digits`. */
static char take_pattern_byte(const char **text, char for_digits)
{
    const size_t digits = strspn(*text, "0123456789");
    if (!digits)
        return *(*text)++;
    *text += digits;
    return for_digits;
}

void og_put_pattern(og_writer *out, const char *text)
{
    while (*text) {
        const char byte = take_pattern_byte(&text, '#');
        og_put_bytes(out, &byte, 1);
    }
}

uint64_t og_hash_text(const char *text, bool ignores_numbers)
{
    uint64_t hash = 0;
    while (*text) {
        if (ignores_numbers)
            hash = og_hash(hash, (unsigned char)take_pattern_byte(&text, '0'));
        else
            hash = og_hash(hash, (unsigned char)*text++);
    }
    return hash;
}

bool og_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool og_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

const char *og_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return path;
    return slash + 1;
}

bool og_parse_number(const char *text, uint64_t *number)
{
    *number = 0;
    for (const char *at = text; *at; at++)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*number, 10U, number) ||
            __builtin_add_overflow(*number, (unsigned)(*at - '0'), number))
            return false;
    return *text != '\0';
}
