/* Turns the symbols of functions into the names that the user knows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the compiler has outlined this function from the body of an OpenMP construct. */
bool og_is_outlined(const char *symbol);
/* The symbol of the function that an outlined function or a clone came from; "" if the symbol does
 * not say. The caller frees it. */
char *og_original_symbol(const char *symbol);
/* Where the suffix of a clone or of a version begins. Go and Rust have other dots in symbols. */
size_t og_length_without_suffix(const char *symbol);
/* A C++ name such as ns::solve<int>, without return type or parameters. NULL if the symbol is not
 * of C++. The caller frees it. */
char *og_demangle(const char *symbol);
