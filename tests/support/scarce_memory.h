/* Replaces malloc in a test, to let one allocation fail and to see which blocks are left. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A sanitizer cannot live under a limit on the address space. */
extern const bool is_malloc_sanitized;

typedef struct {
    const char *library; /* part of the name of the one whose allocations count */
    const char *owner;   /* the same for the one whose blocks are noted; NULL for all */
    size_t failing;      /* which allocation fails, from 1; 0 for none */
    bool is_lasting;     /* those after it fail too */
} shortage;

/* From here on blocks are also noted. Child processes are spared. */
void begin_shortage(shortage planned);
/* Returns how many allocations have counted. Blocks are still noted. */
size_t end_shortage(void);
/* Those allocated since the shortage began, and not freed. It stops noting them. */
size_t count_leaked_blocks(void);
