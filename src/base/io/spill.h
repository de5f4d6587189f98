/* Moves arrays that will not change into an unlinked temporary file, and maps that in their place.
 * They can then be read as before, and take memory only while they are in use. */
#pragma once

#include "base/containers/column.h"

typedef struct {
    void *pointer; /* the address of the owner's pointer to the array */
    size_t size, offset;
} og_spilled_array;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_spilled_array) arrays;
    size_t size;
    uint8_t *mapping; /* NULL while there is no file */
} og_spill;

/* `pointer` is the address of a pointer to `size` bytes from og_alloc. It must not move. */
void og_spill_add(og_spill *spill, void *pointer, size_t size);
void og_spill_add_column(og_spill *spill, og_column *column);

/* Copies the arrays into a file under $TMPDIR. Other threads may read them meanwhile. It makes no
 * file for small arrays, nor where a file would save no memory or cannot be written. */
void og_spill_write(og_spill *spill);
/* If there is a file: frees the arrays, and points their owners at the copies. */
void og_spill_switch(const og_spill *spill);
/* Gives back the memory that reading the copies has taken. They can still be read. */
void og_spill_evict(const og_spill *spill);
/* After a switch to a file, this sets the owners' pointers to NULL. */
void og_spill_free(og_spill *spill);
