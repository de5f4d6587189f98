/* From an address in this process to a place in its source. */
#pragma once

#include <stdint.h>

typedef struct {
    char file[1024]; /* without debug information, MODULE+0xOFFSET; empty with no address */
    uint32_t line;
    const char *function; /* valid until og_places_close */
} og_place;

/* `address` is where a call returns to. */
og_place og_place_of(const void *address);
void og_places_close(void);
