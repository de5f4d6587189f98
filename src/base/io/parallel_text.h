/* Formats a long text in several threads. */
#pragma once

#include "base/writer.h"

/* Writes the text of the items from `first` up to `end`. */
typedef void og_range_writer(og_writer *out, const void *data, size_t first, size_t end);

/* Writes what `put` would for all `count` items at once. It stops early if `out` fails. */
void og_put_in_parallel(og_writer *out, size_t count, og_range_writer *put, const void *data);
