/* How a journal stores the places from which the program calls its runtime or libc.
 * A killed job leaves a journal on its user's disk: add to these numbers, but change none. */
#pragma once

#include <stdint.h>

/* The file of sites holds records of four types. A record is its type's letter and then its
 * fields, each ended by a zero. Numbers are decimal. An address is an offset into the module, and 0
 * if it is unknown.
 *
 * A record names only earlier ones. Sites are numbered from 0 in the file's order. Modules and
 * frames are numbered from 1, and 0 stands for none. */
#define OG_MODULE_RECORD "m"
#define OG_FRAME_RECORD "f"
#define OG_CONTEXT_RECORD "c"
#define OG_SITE_RECORD "s"

enum {
    OG_MODULE_PATH,
    OG_MODULE_BUILD_ID, /* in hexadecimal; without one, "@MTIME.SIZE.INODE" */
    OG_MODULE_BASE,     /* these three are an og_module_extent */
    OG_MODULE_FIRST,
    OG_MODULE_END,
    OG_MODULE_FIELD_COUNT
};

/* Frames form a call tree, and a stack is named by its innermost frame. */
enum {
    OG_FRAME_CALLER,
    OG_FRAME_MODULE,
    OG_FRAME_RETURN_ADDRESS, /* one more than an address within the instruction */
    OG_FRAME_FIELD_COUNT
};

/* A context belongs to the next site, which may also have none. */
enum {
    OG_CONTEXT_REGION, /* the site of the parallel region around it, plus one */
    OG_CONTEXT_LABELS, /* those of Kokkos's open regions and kernel, outermost first */
    OG_CONTEXT_FIELD_COUNT
};

#define OG_LABEL_SEPARATOR '\t'

/* Before version 4, the file has only sites, with no letter. Each has the path and the build id of
 * its module in place of the module and the stack, and its extent is in a file of its own. */
enum {
    OG_FIELD_KIND,
    OG_FIELD_ENTRY_POINT, /* the runtime's function that was called */
    OG_FIELD_SOURCE,      /* clang's ";file;function;line;column;;" */
    OG_FIELD_MODULE,
    OG_FIELD_STACK,
    OG_FIELD_BODY, /* the function that the compiler has made of the construct */
    OG_FIELD_RETURN_ADDRESS,
    OG_FIELD_WITHIN, /* the body that was running; after a tail call, no other address is left */
    OG_SITE_FIELD_COUNT
};

/* Where a module lay in memory. In the file of extents its numbers are little-endian. */
typedef struct {
    uint64_t base, first, end;
} og_module_extent;
