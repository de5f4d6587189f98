/* What a program's synchronisation forces, read by brute force from the rules of OpenMP. */
#pragma once

#include "program.h"

typedef struct {
    size_t count;
    uint32_t *first_point; /* of each task: its beginning, then one after each operation */
    bool *precedes;        /* count by count */
} ordering;

ordering order_of(const program *code);
bool ends_before_begin(const ordering *order, uint32_t a, uint32_t b);
bool ends_before_end(const ordering *order, uint32_t a, uint32_t b);
void ordering_free(ordering *order);
