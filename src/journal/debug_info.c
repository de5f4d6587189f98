#include "journal/debug_info.h"

#include "base/writer.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_DIE_DEPTH = 200,
    MAX_TAIL_CALLS = 3
};

typedef struct {
    Dwarf_Addr first, end;
    Dwarf_Die die;
} function_range;

typedef struct {
    Dwarf_Addr address; /* within the call's instruction */
    Dwarf_Off owner;    /* the function that it is in, however much was inlined there */
    Dwarf_Die callee;
    bool is_tail_call;
} call_site;

/* Indexed when it is first needed. */
typedef struct {
    Dwarf_Die die;
    bool is_indexed;
    OG_ARRAY(function_range) ranges; /* an outer function's come before those inlined into it */
    OG_ARRAY(Dwarf_Die) functions;
    OG_ARRAY(call_site) calls;
} unit;

struct og_debug_info {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr bias;
    OG_ARRAY(unit) units;
};

static bool is_same_build(Dwfl_Module *module, const struct stat *status, const char *build_id)
{
    const unsigned char *bytes = NULL;
    GElf_Addr address = 0;
    const int count = dwfl_module_build_id(module, &bytes, &address);
    og_writer own = {0};
    for (int i = 0; i < count; i++)
        og_put_format(&own, "%02x", bytes[i]);
    if (count <= 0)
        og_put_format(&own, "@%jd", (intmax_t)status->st_mtime);
    const bool is_same = strcmp(og_writer_text(&own), build_id) == 0;
    og_writer_finish(&own);
    return is_same;
}

og_debug_info *og_open_debug_info(const char *path, const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    /* libdw would ask these servers, which a job at its end must not wait for. */
    unsetenv("DEBUGINFOD_URLS");
    og_debug_info *self = og_alloc(1, sizeof *self);
    self->session = dwfl_begin(&callbacks);
    self->module = dwfl_report_elf(self->session, path, path, -1, 0, true);
    if (!self->module || dwfl_report_end(self->session, NULL, NULL) != 0 ||
        !is_same_build(self->module, &status, build_id)) {
        og_close_debug_info(self);
        return NULL;
    }
    for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(self->module, die, &self->bias));)
        OG_PUSH(self->units, (unit){.die = *die});
    return self;
}

void og_close_debug_info(og_debug_info *info)
{
    if (!info)
        return;
    OG_EACH (each, info->units) {
        free(each->ranges.items);
        free(each->functions.items);
        free(each->calls.items);
    }
    free(info->units.items);
    dwfl_end(info->session);
    free(info);
}

static void add_ranges(unit *self, Dwarf_Die *function)
{
    function_range range = {.die = *function};
    Dwarf_Addr base = 0;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(function, next, &base, &range.first, &range.end)) > 0;)
        OG_PUSH(self->ranges, range);
}

/* DWARF 5 has names of its own for what was GNU's extension. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned older,
                               Dwarf_Attribute *value)
{
    if (dwarf_attr(die, name, value))
        return value;
    return dwarf_attr(die, older, value);
}

static void add_call(unit *self, Dwarf_Die *die, Dwarf_Off owner)
{
    Dwarf_Attribute value;
    call_site call = {.owner = owner};
    if (dwarf_formaddr(either(die, DW_AT_call_return_pc, DW_AT_low_pc, &value), &call.address) == 0)
        call.address--;
    else if (dwarf_formaddr(dwarf_attr(die, DW_AT_call_pc, &value), &call.address) != 0)
        return;
    call.is_tail_call = either(die, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &value);
    if (dwarf_formref_die(either(die, DW_AT_call_origin, DW_AT_abstract_origin, &value),
                          &call.callee))
        OG_PUSH(self->calls, call);
}

static void index_unit(unit *self)
{
    struct {
        Dwarf_Die die;
        Dwarf_Off owner;
    } path[MAX_DIE_DEPTH] = {0};
    self->is_indexed = true;
    size_t depth = dwarf_child(&self->die, &path[0].die) == 0;
    while (depth) {
        Dwarf_Die *die = &path[depth - 1].die;
        Dwarf_Off owner = path[depth - 1].owner;
        const int tag = dwarf_tag(die);
        if (tag == DW_TAG_subprogram) {
            owner = dwarf_dieoffset(die);
            OG_PUSH(self->functions, *die);
        }
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            add_ranges(self, die);
        else if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call(self, die, owner);
        if (depth < MAX_DIE_DEPTH && dwarf_child(die, &path[depth].die) == 0)
            path[depth++].owner = owner;
        else
            while (depth && dwarf_siblingof(&path[depth - 1].die, &path[depth - 1].die) != 0)
                depth--;
    }
}

/* Each is asked, since clang writes no index of their addresses. */
static unit *unit_at(og_debug_info *self, uint64_t address)
{
    OG_EACH (each, self->units) {
        if (dwarf_haspc(&each->die, address - self->bias) <= 0)
            continue;
        if (!each->is_indexed)
            index_unit(each);
        return each;
    }
    return NULL;
}

uint64_t og_unit_at(og_debug_info *info, uint64_t address)
{
    return (uintptr_t)unit_at(info, address);
}

static og_source_line line_of(Dwarf_Line *row)
{
    int number = 0;
    if (!row || dwarf_lineno(row, &number) != 0 || number <= 0)
        return (og_source_line){0};
    return (og_source_line){dwarf_linesrc(row, NULL, NULL), (uint32_t)number};
}

og_source_line og_line_at(og_debug_info *info, uint64_t address)
{
    unit *around = unit_at(info, address);
    if (!around)
        return (og_source_line){0};
    return line_of(dwarf_getsrc_die(&around->die, address - info->bias));
}

og_source_line og_first_line_of(og_debug_info *info, uint64_t function)
{
    unit *around = unit_at(info, function);
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (!around || dwarf_getsrclines(&around->die, &rows, &count) != 0)
        return (og_source_line){0};
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address = 0;
        bool is_end = false;
        bool is_statement = false;
        if (dwarf_lineaddr(row, &address) == 0 && address == function - info->bias &&
            dwarf_lineendsequence(row, &is_end) == 0 && !is_end &&
            dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement)
            return line_of(row);
    }
    return (og_source_line){0};
}

og_symbol og_symbol_at(const og_debug_info *info, uint64_t address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(info->module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return (og_symbol){0};
    return (og_symbol){name, address - offset, address - offset + symbol.st_size};
}

static const char *linker_name_of(Dwarf_Die *function)
{
    Dwarf_Attribute value;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &value));
    if (name)
        return name;
    return dwarf_diename(function);
}

/* `tag` is DW_TAG_subprogram for the function that has the code, or 0 for the innermost. */
static Dwarf_Die *function_at(og_debug_info *self, const unit *around, uint64_t address, int tag)
{
    Dwarf_Die *found = NULL;
    OG_EACH (range, around->ranges)
        if (range->first <= address - self->bias && address - self->bias < range->end &&
            (!tag || dwarf_tag(&range->die) == tag))
            found = &range->die;
    return found;
}

const char *og_function_at(og_debug_info *info, uint64_t address)
{
    const unit *around = unit_at(info, address);
    Dwarf_Die *function = NULL;
    if (around)
        function = function_at(info, around, address, 0);
    if (!function)
        return NULL;
    return linker_name_of(function);
}

const char *og_source_name_of(og_debug_info *info, uint64_t address, const char *symbol)
{
    const unit *around = unit_at(info, address);
    if (!around)
        return NULL;
    OG_EACH (function, around->functions) {
        const char *name = linker_name_of(function);
        if ((name && strcmp(name, symbol) == 0) ||
            (strcmp(symbol, "MAIN__") == 0 && dwarf_hasattr(function, DW_AT_main_subprogram)))
            return dwarf_diename(function);
    }
    return NULL;
}

/* 0 if its code is in another module. */
static uint64_t address_of(const og_debug_info *self, Dwarf_Die *function)
{
    Dwarf_Addr first = 0;
    Dwarf_Addr unused = 0;
    if (dwarf_ranges(function, 0, &unused, &first, &unused) > 0)
        return first + self->bias;
    const char *wanted = linker_name_of(function);
    for (int i = dwfl_module_getsymtab(self->module); wanted && i-- > 0;) {
        GElf_Sym symbol;
        GElf_Word section = 0;
        const char *name =
            dwfl_module_getsym_info(self->module, i, &symbol, &first, &section, NULL, NULL);
        if (name && section != SHN_UNDEF && strcmp(name, wanted) == 0)
            return first;
    }
    return 0;
}

static bool calls(call_site *call, const char *callee)
{
    const char *name = linker_name_of(&call->callee);
    return name && strcmp(name, callee) == 0;
}

typedef struct {
    uint64_t function;
    unsigned depth;
} pending_function;

/* 0 unless all the tail calls that lead from the function to the callee are on one line. */
static uint64_t find_tail_call(og_debug_info *self, const char *callee, uint64_t first)
{
    uint64_t found = 0;
    bool is_ambiguous = false;
    OG_ARRAY(pending_function) pending = {0};
    OG_PUSH(pending, (pending_function){first, 0});
    while (pending.count) {
        const pending_function next = pending.items[--pending.count];
        const unit *around = unit_at(self, next.function);
        Dwarf_Die *function = NULL;
        if (around)
            function = function_at(self, around, next.function, DW_TAG_subprogram);
        for (size_t i = 0; function && i < around->calls.count; i++) {
            call_site *call = &around->calls.items[i];
            const uint64_t address = call->address + self->bias;
            if (!call->is_tail_call || call->owner != dwarf_dieoffset(function))
                continue;
            if (calls(call, callee)) {
                is_ambiguous |=
                    found && og_line_at(self, found).line != og_line_at(self, address).line;
                found = address;
            } else if (next.depth < MAX_TAIL_CALLS) {
                OG_PUSH(pending,
                        (pending_function){address_of(self, &call->callee), next.depth + 1});
            }
        }
    }
    free(pending.items);
    if (is_ambiguous)
        return 0;
    return found;
}

uint64_t og_find_call(og_debug_info *info, const char *callee, uint64_t return_address,
                      uint64_t within)
{
    if (!return_address)
        return find_tail_call(info, callee, within);
    const unit *around = unit_at(info, return_address - 1);
    for (size_t i = 0; around && *callee && i < around->calls.count; i++) {
        call_site *call = &around->calls.items[i];
        if (call->address + info->bias == return_address - 1 && !calls(call, callee))
            return find_tail_call(info, callee, address_of(info, &call->callee));
    }
    return return_address - 1;
}
