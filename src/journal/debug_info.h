/* Looks up addresses in the symbols and the DWARF data of a program or library. Addresses are
 * offsets into the file. */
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

/* A function, which may be inlined, and the line that it has come to. */
typedef struct {
    og_source_line line;
    const char *function;   /* as the linker would have it; or NULL */
    uint32_t declared_line; /* tells apart lambdas, which have the name of the function around */
} og_source_frame;

typedef struct {
    og_debug_info *info;
    uint64_t address;
    og_source_line line; /* of the next frame */
    uint32_t function;   /* of the next frame, in its unit */
    bool is_done;
} og_inlined_frames;

/* NULL if the file is gone, or is no longer the build that ran. */
og_debug_info *og_open_debug_info(const char *path, const char *build_id);
/* The same without lines, which take long to read. */
og_debug_info *og_open_symbols(const char *path, const char *build_id);
void og_close_debug_info(og_debug_info *info);
/* For a process with one thread that finishes many journals, and then exits: from now on, what is
 * opened stays open for the next journal. */
void og_keep_debug_info_open(void);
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
/* Reads the frames at an address, from the innermost inlined one to the function that holds the
 * code. og_next_frame gives false after the last. */
og_inlined_frames og_frames_at(og_debug_info *info, uint64_t address);
bool og_next_frame(og_inlined_frames *in, og_source_frame *frame);
/* Where the function is declared that og_next_frame will give next. */
og_source_line og_declaration_of_next_frame(const og_inlined_frames *in);
/* The start of the function around an address, found without symbols. */
uint64_t og_start_of_code_at(const og_debug_info *info, uint64_t address);
/* The name that a symbol has in the source of the unit at `address`, which differs in Fortran; or
 * NULL. */
const char *og_source_name_of(og_debug_info *info, uint64_t address, const char *symbol);

/* An address within the call of `callee`, found from its return address or, if that is 0, from the
 * function `within` which it was made. Tail calls are followed. 0 if it is unknown. A `callee` of
 * NULL stands for any function of another module. */
uint64_t og_find_call(og_debug_info *info, const char *callee, uint64_t return_address,
                      uint64_t within);
