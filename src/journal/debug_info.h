/* What a program or library on the disk says of an address in it. Addresses are those of the file.
 */
#pragma once

#include "base/memory.h"

typedef struct og_debug_info og_debug_info;

/* Its file is NULL if the line is not known, and otherwise lasts as long as the og_debug_info. */
typedef struct {
    const char *file;
    uint32_t line;
} og_source_line;

typedef struct {
    const char *name;
    uint64_t start, end;
} og_symbol;

/* NULL if the file is gone, or is no longer the build that ran. */
og_debug_info *og_open_debug_info(const char *path, const char *build_id);
void og_close_debug_info(og_debug_info *info);
bool og_has_lines(const og_debug_info *info);
/* Whether its lines are in a separate file, which is not there. */
bool og_lacks_debug_file(const og_debug_info *info);

/* The line with which a function begins. */
og_source_line og_first_line_of(og_debug_info *info, uint64_t function);
og_source_line og_line_at(og_debug_info *info, uint64_t address);
/* Equal for addresses of one translation unit. */
uint64_t og_unit_at(og_debug_info *info, uint64_t address);
/* The symbol around an address; all zero if there is none. */
og_symbol og_symbol_at(const og_debug_info *info, uint64_t address);
/* The name, as the linker would have it, of the innermost function, which may be inlined. */
const char *og_function_at(og_debug_info *info, uint64_t address);
/* What the source of the unit at `address` calls a symbol, as Fortran's differ; or NULL. */
const char *og_source_name_of(og_debug_info *info, uint64_t address, const char *symbol);

/* Where the call of `callee` is, given where it returned to or, if that is 0, the function that was
 * running. Tail calls are followed. 0 if it cannot be told. */
uint64_t og_find_call(og_debug_info *info, const char *callee, uint64_t return_address,
                      uint64_t within);
