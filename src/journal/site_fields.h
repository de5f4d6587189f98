/* How a journal stores the places from which the program calls its runtime or libc.
 * A killed job leaves a journal on its user's disk: add to these numbers, but change none. */
#pragma once

#include <stdint.h>

/* A site is these strings, each ended by a zero. Sites are numbered from 0 in their file's order.
 * Numbers are decimal; an address is an offset into the module, and 0 if it is unknown. */
enum {
    OG_FIELD_KIND,
    OG_FIELD_ENTRY_POINT, /* the runtime's function that was called */
    OG_FIELD_SOURCE,      /* clang's ";file;function;line;column;;" */
    OG_FIELD_MODULE,
    OG_FIELD_BUILD_ID, /* in hexadecimal; without one, "@MTIME.SIZE.INODE" */
    OG_FIELD_BODY,     /* the function that the compiler has made of the construct */
    OG_FIELD_RETURN_ADDRESS,
    OG_FIELD_WITHIN, /* the body that was running; after a tail call, no other address is left */
    OG_SITE_FIELD_COUNT
};

/* Where a site's module lay in memory, in little-endian numbers. */
typedef struct {
    uint64_t base, first, end;
} og_module_extent;
