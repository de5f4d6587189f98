#include "base/writer.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 18,
    MAX_DIGITS = 20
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

void og_put_number(og_writer *out, uint64_t number)
{
    size_t length = 1;
    for (uint64_t next = 10; length < MAX_DIGITS && number >= next; next *= 10)
        length++;
    if (MAX_DIGITS >= out->capacity - out->count)
        og_writer_make_room(out, MAX_DIGITS);
    char *first = out->bytes + out->count;
    out->count += length;
    for (; length > 1; number /= 100) {
        const unsigned pair = number % 100;
        first[--length] = (char)('0' + pair % 10);
        first[--length] = (char)('0' + pair / 10);
    }
    if (length)
        *first = (char)('0' + number);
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
