#include "record/places.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static Dwfl *modules;

/* libdw's own search may ask a server, which a job at its end must not wait for. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static Dwfl_Module *module_at(Dwarf_Addr address)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    if (!modules && (modules = dwfl_begin(&callbacks))) {
        dwfl_linux_proc_report(modules, getpid());
        dwfl_report_end(modules, NULL, NULL);
    }
    return modules ? dwfl_addrmodule(modules, address) : NULL;
}

/* Each unit is asked, since clang writes no index of their addresses. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    return NULL;
}

typedef struct {
    const char *file;
    int line, best_line;
    const char *best;
} function_search;

static int consider(Dwarf_Die *function, void *context)
{
    function_search *search = context;
    const char *name = dwarf_diename(function);
    const char *file = dwarf_decl_file(function);
    int line = 0;
    if (name && !strchr(name, '.') && dwarf_decl_line(function, &line) == 0 &&
        line <= search->line && line > search->best_line &&
        (!file || strcmp(file, search->file) == 0)) {
        search->best_line = line;
        search->best = name;
    }
    return DWARF_CB_OK;
}

/* Compilers move the body of a construct into a function with a name like ".omp_outlined.", so the
 * user's function is the last one that begins above the line. */
static const char *function_around(Dwarf_Die *unit, const char *file, int line)
{
    function_search search = {.file = file, .line = line};
    dwarf_getfuncs(unit, consider, &search, 0);
    return search.best;
}

og_place og_place_of(const void *address)
{
    og_place place = {.function = ""};
    const Dwarf_Addr call = (uintptr_t)address - 1;
    Dwfl_Module *module = address ? module_at(call) : NULL;
    if (!module)
        return place;
    const char *function = dwfl_module_addrname(module, call);
    place.function = function ? function : "";
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, call, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, call - bias) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    if (file && dwarf_lineno(line, &number) == 0 && number > 0) {
        place.line = (uint32_t)number;
        const char *written = function_around(unit, file, number);
        place.function = written ? written : place.function;
        (void)snprintf(place.file, sizeof place.file, "%s", file);
    } else {
        Dwarf_Addr start = 0;
        const char *name = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
        const char *slash = strrchr(name, '/');
        (void)snprintf(place.file, sizeof place.file, "%s+0x%" PRIx64, slash ? slash + 1 : name,
                       call - start);
    }
    return place;
}

void og_places_close(void)
{
    dwfl_end(modules);
    modules = NULL;
}
