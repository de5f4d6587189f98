/* Finds functions by a module's .eh_frame_hdr, which even a stripped module has. */
#pragma once

#include <libelf.h>
#include <stdint.h>

/* The start of the function around an address. Code between two entries of the table counts as one
 * function. Without a table, it is the address itself. */
uint64_t og_find_function_start(Elf *file, uint64_t address);
