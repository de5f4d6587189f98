/* An event file of one chunk, byte by byte, for what libotf2 cannot be made to write. */
#pragma once

#include "base/containers/varint.h"

/* Starts zeroed, but for the byte order. */
typedef struct {
    bool is_big_endian;
    og_bytes bytes;
    uint64_t events;
} raw_file;

void raw_integer(raw_file *out, uint64_t number, unsigned size);
void raw_compressed(raw_file *out, uint64_t number);

void raw_begin(raw_file *out);
void raw_time(raw_file *out, uint64_t time);
/* Begins a record that has a length, which is under 255. Returns what raw_close takes. */
size_t raw_open(raw_file *out, uint8_t type);
void raw_close(raw_file *out, size_t opened);
/* Counts `events` in the header, and adds the marks that end a file. */
void raw_end(raw_file *out);

void save_bytes(const char *path, const uint8_t *bytes, size_t count);
/* The caller frees them. */
og_bytes load_bytes(const char *path);
