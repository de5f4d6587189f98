/* Symbols that a module does not export, read from its file. */
#pragma once

/* A function of the module that has `address`. NULL if there is none of that name, or if it is not
 * exported and the file is stripped. */
void *og_function_beside(const void *address, const char *name);
