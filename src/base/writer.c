#include "base/writer.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 18
};

/* zlib may fail and leave no errno. */
static int errno_or(int otherwise)
{
    if (errno)
        return errno;
    return otherwise;
}

og_writer og_writer_to(int descriptor)
{
    return (og_writer){.has_descriptor = true, .descriptor = descriptor};
}

void og_writer_compress(og_writer *out)
{
    /* zlib closes what it is given. Its fastest level does well on such repetitive text. */
    const int copy = dup(out->descriptor);
    out->compressed = gzdopen(copy, "wb1");
    if (out->compressed)
        return;
    out->error = errno_or(ENOMEM);
    if (copy >= 0)
        close(copy);
}

static ssize_t write_some(const og_writer *out, const char *bytes, size_t count)
{
    if (!out->compressed)
        return write(out->descriptor, bytes, count);
    const int written =
        gzwrite(out->compressed, bytes, (unsigned)OG_MIN(count, (size_t)BUFFER_BYTES));
    if (written <= 0)
        return -1;
    return written;
}

static void write_all(og_writer *out, const char *bytes, size_t count)
{
    for (size_t done = 0; done < count && !out->error;) {
        const ssize_t written = write_some(out, bytes + done, count - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR || out->compressed)
            out->error = errno_or(EIO);
    }
}

static void flush(og_writer *out)
{
    write_all(out, out->bytes, out->count);
    out->count = 0;
}

void og_put_block(og_writer *out, const char *bytes, size_t count)
{
    if (!out->has_descriptor || count < BUFFER_BYTES / 2) {
        og_put_bytes(out, bytes, count);
        return;
    }
    flush(out);
    write_all(out, bytes, count);
}

void og_writer_make_room(og_writer *out, size_t count)
{
    if (out->has_descriptor) {
        flush(out);
        count = OG_MAX(count, (size_t)BUFFER_BYTES);
    }
    out->bytes = og_grow(out->bytes, &out->capacity, out->count + count + 1, 1);
}

int og_writer_finish(og_writer *out)
{
    if (out->has_descriptor)
        flush(out);
    if (out->compressed && gzclose(out->compressed) != Z_OK && !out->error)
        out->error = errno_or(EIO);
    out->compressed = NULL;
    free(out->bytes);
    out->bytes = NULL;
    out->count = out->capacity = 0;
    return out->error;
}

const char *og_writer_text(og_writer *out)
{
    og_put_bytes(out, "", 1);
    out->count--;
    return out->bytes;
}

char *og_take_text(og_writer *out)
{
    char *text = og_copy(og_writer_text(out));
    og_writer_finish(out);
    return text;
}

/* The eight decimal digits of a number under 10^8, a byte each, the first in the lowest byte. Each
 * step halves all groups of digits at once, and divides by multiplying. */
static uint64_t eight_digits(uint64_t number)
{
    const uint64_t fours = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (twos - tens * 10) << 8;
}

static void put_digits(og_writer *out, uint64_t digits, size_t count)
{
    const uint64_t text = htole64(digits + 0x3030303030303030U);
    memcpy(og_reserve(out, sizeof text), &text, sizeof text);
    out->count += count;
}

/* A large graph has tens of millions of numbers. A loop over digits would mispredict its end. */
void og_put_number(og_writer *out, uint64_t number)
{
    uint64_t later[2];
    size_t later_count = 0;
    for (; number >= 100000000; number /= 100000000)
        later[later_count++] = number % 100000000;
    const uint64_t digits = eight_digits(number);
    const size_t zeros = (size_t)__builtin_ctzll(digits | 1ULL << 56) / 8;
    put_digits(out, digits >> 8 * zeros, 8 - zeros);
    while (later_count)
        put_digits(out, eight_digits(later[--later_count]), 8);
}

og_snippet og_snippet_of(const char *format, ...)
{
    og_snippet snippet = {0};
    va_list arguments;
    va_start(arguments, format);
    snippet.length = (size_t)vsnprintf(snippet.text, sizeof snippet.text, format, arguments);
    va_end(arguments);
    assert(snippet.length < sizeof snippet.text);
    return snippet;
}

void og_put_format(og_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = og_vformat(format, arguments);
    va_end(arguments);
    og_put(out, text);
    free(text);
}
