/* From the linker's names of functions to the user's. */
#pragma once

#include <stdbool.h>

/* Whether a compiler has made the function of a construct's body. */
bool og_is_outlined(const char *symbol);
/* The symbol of the function that an outlined one or a clone was made from; empty if it does not
 * tell. The caller frees it. */
char *og_original_symbol(const char *symbol);
/* ns::solve<int>, without its result or parameters. NULL for any but a name of C++. */
char *og_demangle(const char *symbol);
