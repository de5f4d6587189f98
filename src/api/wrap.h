/* The code below this folder never handles a lack of memory, and owns nothing by name. So that the
 * library can still give everything back, the linker (ld --wrap) sends that code's calls that take
 * or release something through the functions in wrapped_*.c. The command is linked without them.
 *
 * Outside an attempt, each only passes its call on. */
#pragma once

/* Declares real_NAME, which is what a wrapped function was. */
#define REAL(name) __typeof__(name) real_##name __asm__("__real_" #name)

/* Begins the function that is called in place of NAME. The build looks for it at the start of a
 * line. */
#define WRAP(name, result, ...)                                                                    \
    REAL(name);                                                                                    \
    __typeof__(name) wrapped_##name __asm__("__wrap_" #name) __attribute__((used));                \
    result wrapped_##name(__VA_ARGS__)

#ifndef __clang__
/* The headers' attributes, such as malloc, are of no use on these. */
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif
