#include "raw_events.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    LAST_EVENT_AT = 10
};

void raw_integer(raw_file *out, uint64_t number, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        OG_PUSH(out->bytes, (uint8_t)(number >> 8 * (out->is_big_endian ? size - 1 - i : i)));
}

void raw_compressed(raw_file *out, uint64_t number)
{
    unsigned size = 0;
    while (size < sizeof number && number >> 8 * size)
        size++;
    raw_integer(out, size, 1);
    raw_integer(out, number, size);
}

void raw_begin(raw_file *out)
{
    raw_integer(out, 3, 1);
    raw_integer(out, out->is_big_endian ? 0x23 : 0x42, 1);
    raw_integer(out, 1, 8);
    raw_integer(out, 0, 8);
}

void raw_time(raw_file *out, uint64_t time)
{
    raw_integer(out, 5, 1);
    raw_integer(out, time, 8);
}

size_t raw_open(raw_file *out, uint8_t type)
{
    raw_integer(out, type, 1);
    raw_integer(out, 0, 1);
    return out->bytes.count;
}

void raw_close(raw_file *out, size_t opened)
{
    out->bytes.items[opened - 1] = (uint8_t)(out->bytes.count - opened);
}

void raw_end(raw_file *out)
{
    const size_t count = out->bytes.count;
    out->bytes.count = LAST_EVENT_AT;
    raw_integer(out, out->events, 8);
    out->bytes.count = count;
    raw_integer(out, 2, 1);
    raw_integer(out, 1, 1);
}

void save_bytes(const char *path, const uint8_t *bytes, size_t count)
{
    unlink(path);
    const int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    if (write(descriptor, bytes, count) != (ssize_t)count)
        abort();
    close(descriptor);
}

og_bytes load_bytes(const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    const size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    const og_bytes bytes = {og_alloc(size, 1), size, size};
    if (pread(descriptor, bytes.items, size, 0) != (ssize_t)size)
        abort();
    close(descriptor);
    return bytes;
}
