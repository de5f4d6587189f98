/* Archives that mean nothing, and use all that the format has. */
#pragma once

#include <stdint.h>

/* Writes FOLDER/trace.otf2, with every kind of event and attribute, and with a chunk size, mapping
 * tables and clock offsets of the seed's choice. */
void write_random_archive(const char *folder, uint64_t seed, uint32_t events_per_location);
