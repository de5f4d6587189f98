#include "journal/debug_info.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "journal/address_index.h"
#include "journal/system_files.h"
#include "journal/unwind_table.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_DIE_DEPTH = 200,
    MAX_TAIL_CALLS = 3,
    MAX_KEPT = 32 /* each holds a descriptor or two */
};

typedef struct {
    Dwarf_Addr address; /* within the call's instruction */
    Dwarf_Die callee;
    uint32_t next_tail_call; /* of the same owner, or OG_NONE */
} call_site;

typedef struct {
    Dwarf_Die die;
    uint32_t owner; /* the function that holds its code: itself, unless it is inlined */
    uint32_t outer; /* the function that it is inlined into or declared in, or OG_NONE */
    uint32_t first_tail_call;
} subprogram;

/* Indexed when it is first needed. */
typedef struct {
    Dwarf_Die die;
    bool is_indexed;
    OG_ARRAY(subprogram) functions; /* an outer one comes before those inlined into it */
    og_address_index function_ranges;
    og_id_map functions_by_name; /* as the linker has it */
    OG_ARRAY(call_site) calls;
    og_id_map calls_by_address;
} unit;

struct og_debug_info {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr bias;
    OG_ARRAY(unit) units;
    og_address_index unit_ranges;
    /* libdw searches its symbols one by one. */
    OG_ARRAY(og_symbol) symbols;
    og_address_index symbol_ranges;
    og_id_map symbols_by_name;
    bool is_kept;
};

static struct {
    bool is_enabled;
    og_id_map numbers; /* by a hash of the file and the build id */
    og_debug_info *infos[MAX_KEPT];
} kept;

static void add_ranges(og_address_index *index, Dwarf_Die *die, uint32_t value)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr first = 0;
    Dwarf_Addr end = 0;
    /* The linker moves code that it has dropped to address 0. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &first, &end)) > 0;)
        if (first)
            og_add_address_range(index, first, end, value);
}

/* Among aliases, users know malloc better than __libc_malloc, and raise better than gsignal. */
static size_t obscurity_of(const char *name)
{
    return strspn(name, "_") * UINT16_MAX + strcspn(name, "@");
}

static void add_symbol_ranges(og_debug_info *self)
{
    og_id_map numbers = {0};
    og_indices plainest = {0};
    const og_symbol *all = self->symbols.items;
    for (uint32_t i = 0; i < self->symbols.count; i++) {
        const uint32_t range = og_id_map_number(&numbers, og_hash(all[i].start, all[i].end));
        if (range >= plainest.count)
            OG_PUSH(plainest, i);
        else if (obscurity_of(all[i].name) <= obscurity_of(all[plainest.items[range]].name))
            plainest.items[range] = i;
    }
    OG_EACH (number, plainest)
        og_add_address_range(&self->symbol_ranges, all[*number].start, all[*number].end, *number);
    free(plainest.items);
    og_id_map_free(&numbers);
}

static void index_symbols(og_debug_info *self)
{
    const int count = dwfl_module_getsymtab(self->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        GElf_Word section = 0;
        const char *name =
            dwfl_module_getsym_info(self->module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        OG_PUSH(self->symbols, (og_symbol){name, start, start + symbol.st_size});
    }
    add_symbol_ranges(self);
    for (uint32_t i = (uint32_t)self->symbols.count; i-- > 0;)
        og_id_map_intern(&self->symbols_by_name, og_hash_text(self->symbols.items[i].name, false),
                         i);
    og_sort_address_index(&self->symbol_ranges);
}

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
    /* Journals of version 2 have no size in the id. The inode after the size only tells copies
     * apart. */
    if (count <= 0 && strchr(build_id, '.'))
        og_put_format(&own, ".%jd%s", (intmax_t)status->st_size, strrchr(build_id, '.'));
    const bool is_same = strcmp(og_writer_text(&own), build_id) == 0;
    og_writer_finish(&own);
    return is_same;
}

/* The table of sections lies at the end, so a copy that is cut short lacks it. */
static bool is_whole(Dwfl_Module *module)
{
    GElf_Addr bias = 0;
    GElf_Ehdr head;
    GElf_Shdr names;
    Elf *file = dwfl_module_getelf(module, &bias);
    size_t index = 0;
    return gelf_getehdr(file, &head) &&
           (!head.e_shoff ||
            (elf_getshdrstrndx(file, &index) == 0 &&
             gelf_getshdr(elf_getscn(file, index), &names) && names.sh_type == SHT_STRTAB));
}

bool og_has_lines(const og_debug_info *info)
{
    return info->units.count;
}

bool og_lacks_debug_file(const og_debug_info *info)
{
    GElf_Addr bias = 0;
    GElf_Word checksum = 0;
    return !og_has_lines(info) &&
           dwelf_elf_gnu_debuglink(dwfl_module_getelf(info->module, &bias), &checksum);
}

/* libdw's search by name ends by loading the debuginfod client, which takes longer than finishing a
 * small journal. So it is made only where a module of the user's points to a debug file. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    const int file =
        dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (file >= 0 || !path || og_is_system_file(path))
        return file;
    const int folder = (int)(og_base_name(path) - path);
    char *beside = og_format("%s.debug", path);
    char *below = og_format("%.*s.debug/%s.debug", folder, path, path + folder);
    const bool may_exist = link || og_is_regular(beside) || og_is_regular(below);
    OG_FREE(beside, below);
    return may_exist
               ? dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found)
               : -1;
}

static og_debug_info *open_file(const char *path, const struct stat *status, const char *build_id,
                                bool wants_lines)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = find_debug_file};
    /* libdw would ask these servers, which a job at its end must not wait for. */
    unsetenv("DEBUGINFOD_URLS");
    og_debug_info *self = og_alloc(1, sizeof *self);
    self->session = dwfl_begin(&callbacks);
    self->module = dwfl_report_elf(self->session, path, path, -1, 0, true);
    if (!self->module || dwfl_report_end(self->session, NULL, NULL) != 0 ||
        !is_same_build(self->module, status, build_id) || !is_whole(self->module)) {
        og_close_debug_info(self);
        return NULL;
    }
    /* clang writes no index of the units' addresses. */
    for (Dwarf_Die *die = NULL;
         wants_lines && (die = dwfl_module_nextcu(self->module, die, &self->bias));) {
        /* Several units may claim an inline function's code, and the first one counts. */
        add_ranges(&self->unit_ranges, die, ~(uint32_t)self->units.count);
        OG_PUSH(self->units, (unit){.die = *die});
    }
    og_sort_address_index(&self->unit_ranges);
    index_symbols(self);
    return self;
}

void og_keep_debug_info_open(void)
{
    kept.is_enabled = true;
}

static og_debug_info *open_or_reuse(const char *path, const char *build_id, bool wants_lines)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    const uint64_t key =
        og_hash(og_hash(status.st_dev, status.st_ino), og_hash_text(build_id, false) + wants_lines);
    const uint32_t number = og_id_map_get(&kept.numbers, key);
    if (number != OG_NONE)
        return kept.infos[number];
    og_debug_info *info = open_file(path, &status, build_id, wants_lines);
    if (info && kept.is_enabled && kept.numbers.count < MAX_KEPT) {
        info->is_kept = true;
        kept.infos[og_id_map_number(&kept.numbers, key)] = info;
    }
    return info;
}

og_debug_info *og_open_debug_info(const char *path, const char *build_id)
{
    return open_or_reuse(path, build_id, true);
}

og_debug_info *og_open_symbols(const char *path, const char *build_id)
{
    return open_or_reuse(path, build_id, false);
}

void og_close_debug_info(og_debug_info *info)
{
    if (!info || info->is_kept)
        return;
    OG_EACH (each, info->units) {
        OG_FREE(each->functions.items, each->function_ranges.items);
        og_id_map_free(&each->functions_by_name);
        free(each->calls.items);
        og_id_map_free(&each->calls_by_address);
    }
    OG_FREE(info->units.items, info->unit_ranges.items, info->symbols.items,
            info->symbol_ranges.items);
    og_id_map_free(&info->symbols_by_name);
    dwfl_end(info->session);
    free(info);
}

static const char *linker_name_of(Dwarf_Die *die)
{
    Dwarf_Attribute value;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &value));
    return name ? name : dwarf_diename(die);
}

static uint32_t add_function(unit *self, Dwarf_Die *die, uint32_t outer)
{
    const uint32_t number = (uint32_t)self->functions.count;
    const bool is_inlined = outer != OG_NONE && dwarf_tag(die) == DW_TAG_inlined_subroutine;
    const uint32_t owner = is_inlined ? self->functions.items[outer].owner : number;
    OG_PUSH(self->functions, (subprogram){*die, owner, outer, OG_NONE});
    add_ranges(&self->function_ranges, die, number);
    const char *name = is_inlined ? NULL : linker_name_of(die);
    if (name)
        og_id_map_intern(&self->functions_by_name, og_hash_text(name, false), number);
    if (dwarf_hasattr(die, DW_AT_main_subprogram))
        og_id_map_intern(&self->functions_by_name, og_hash_text("MAIN__", false), number);
    return number;
}

/* DWARF 5 has names of its own for what was GNU's extension. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned older,
                               Dwarf_Attribute *value)
{
    return dwarf_attr(die, name, value) ? value : dwarf_attr(die, older, value);
}

static void add_call(unit *self, Dwarf_Die *die, uint32_t caller)
{
    Dwarf_Attribute value;
    call_site call = {.next_tail_call = OG_NONE};
    if (dwarf_formaddr(either(die, DW_AT_call_return_pc, DW_AT_low_pc, &value), &call.address) == 0)
        call.address--;
    else if (dwarf_formaddr(dwarf_attr(die, DW_AT_call_pc, &value), &call.address) != 0)
        return;
    if (!dwarf_formref_die(either(die, DW_AT_call_origin, DW_AT_abstract_origin, &value),
                           &call.callee))
        return;
    const uint32_t number = (uint32_t)self->calls.count;
    if (caller != OG_NONE && either(die, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &value)) {
        subprogram *owner = &self->functions.items[self->functions.items[caller].owner];
        call.next_tail_call = owner->first_tail_call;
        owner->first_tail_call = number;
    }
    og_id_map_intern(&self->calls_by_address, call.address, number);
    OG_PUSH(self->calls, call);
}

static void index_unit(unit *self)
{
    struct {
        Dwarf_Die die;
        uint32_t function; /* the innermost around it */
    } path[MAX_DIE_DEPTH] = {{.function = OG_NONE}};
    self->is_indexed = true;
    size_t depth = dwarf_child(&self->die, &path[0].die) == 0;
    while (depth) {
        Dwarf_Die *die = &path[depth - 1].die;
        uint32_t function = path[depth - 1].function;
        const int tag = dwarf_tag(die);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            function = add_function(self, die, function);
        else if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call(self, die, function);
        if (depth < MAX_DIE_DEPTH && dwarf_child(die, &path[depth].die) == 0)
            path[depth++].function = function;
        else
            while (depth && dwarf_siblingof(&path[depth - 1].die, &path[depth - 1].die) != 0)
                depth--;
    }
    og_sort_address_index(&self->function_ranges);
}

static unit *unit_at(og_debug_info *self, uint64_t address)
{
    const og_address_range *range = og_range_at(&self->unit_ranges, address - self->bias);
    if (!range)
        return NULL;
    unit *found = &self->units.items[~range->value];
    if (!found->is_indexed)
        index_unit(found);
    return found;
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

static Dwarf_Addr address_of_row(Dwarf_Lines *rows, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
    return address;
}

og_source_line og_first_line_of(og_debug_info *info, uint64_t function)
{
    unit *around = unit_at(info, function);
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (!around || dwarf_getsrclines(&around->die, &rows, &count) != 0)
        return (og_source_line){0};
    /* libdw has sorted them by address. */
    const size_t first =
        OG_BINARY_SEARCH(i, 0, count, address_of_row(rows, i) < function - info->bias);
    for (size_t i = first; i < count && address_of_row(rows, i) == function - info->bias; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        bool is_end = false;
        bool is_statement = false;
        if (dwarf_lineendsequence(row, &is_end) == 0 && !is_end &&
            dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement)
            return line_of(row);
    }
    return (og_source_line){0};
}

og_symbol og_symbol_at(const og_debug_info *info, uint64_t address)
{
    const og_address_range *range = og_range_at(&info->symbol_ranges, address);
    return range ? info->symbols.items[range->value] : (og_symbol){0};
}

/* The innermost, which may be inlined; or NULL. */
static subprogram *function_at(const og_debug_info *self, const unit *around, uint64_t address)
{
    const og_address_range *range =
        around ? og_range_at(&around->function_ranges, address - self->bias) : NULL;
    return range ? &around->functions.items[range->value] : NULL;
}

const char *og_function_at(og_debug_info *info, uint64_t address)
{
    subprogram *found = function_at(info, unit_at(info, address), address);
    return found ? linker_name_of(&found->die) : NULL;
}

og_inlined_frames og_frames_at(og_debug_info *info, uint64_t address)
{
    const unit *around = unit_at(info, address);
    const subprogram *inner = function_at(info, around, address);
    return (og_inlined_frames){info, address, og_line_at(info, address),
                               inner ? (uint32_t)(inner - around->functions.items) : OG_NONE,
                               .is_done = !around};
}

static og_source_line line_of_inlining(unit *around, Dwarf_Die *inlined)
{
    Dwarf_Attribute value;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &value), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &value), &line) != 0 || !line ||
        dwarf_getsrcfiles(&around->die, &files, NULL) != 0)
        return (og_source_line){0};
    return (og_source_line){dwarf_filesrc(files, file, NULL, NULL), (uint32_t)line};
}

/* The function in whose body this one is written; or NULL. */
static Dwarf_Die *enclosing_function(const unit *around, Dwarf_Die *function)
{
    Dwarf_Attribute value;
    Dwarf_Die declared = *function;
    static const unsigned links[] = {DW_AT_abstract_origin, DW_AT_specification};
    for (size_t i = 0; i < OG_COUNT(links); i++)
        if (dwarf_attr(&declared, links[i], &value) && !dwarf_formref_die(&value, &declared))
            return NULL;
    subprogram *all = around->functions.items;
    const size_t at = OG_BINARY_SEARCH(i, 0, around->functions.count,
                                       dwarf_dieoffset(&all[i].die) < dwarf_dieoffset(&declared));
    if (at == around->functions.count || all[at].die.addr != declared.addr ||
        all[at].outer == OG_NONE)
        return NULL;
    return &all[all[at].outer].die;
}

/* gcc calls a lambda only "operator()", so it goes by the function in which it is written. */
static const char *name_of_function(const unit *around, Dwarf_Die *function)
{
    const char *name = linker_name_of(function);
    for (unsigned depth = 0; depth < MAX_DIE_DEPTH && name && og_starts_with(name, "operator()") &&
                             (function = enclosing_function(around, function));
         depth++)
        name = linker_name_of(function);
    return name;
}

bool og_next_frame(og_inlined_frames *in, og_source_frame *frame)
{
    if (in->is_done)
        return false;
    *frame = (og_source_frame){.line = in->line};
    in->is_done = in->function == OG_NONE;
    if (in->is_done)
        return true;
    unit *around = unit_at(in->info, in->address);
    subprogram *function = &around->functions.items[in->function];
    frame->function = name_of_function(around, &function->die);
    int declared_line = 0;
    dwarf_decl_line(&function->die, &declared_line);
    frame->declared_line = (uint32_t)declared_line;
    in->is_done = function->owner == in->function;
    in->line = line_of_inlining(around, &function->die);
    in->function = function->outer;
    return true;
}

og_source_line og_declaration_of_next_frame(const og_inlined_frames *in)
{
    if (in->is_done || in->function == OG_NONE)
        return (og_source_line){0};
    Dwarf_Die *function = &unit_at(in->info, in->address)->functions.items[in->function].die;
    Dwarf_Attribute value;
    Dwarf_Word file = 0;
    Dwarf_Die owner;
    Dwarf_Files *files = NULL;
    int line = 0;
    /* An older libdw's dwarf_decl_file refuses file 0, which clang uses. */
    if (dwarf_decl_line(function, &line) != 0 || line <= 0 ||
        dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &value), &file) != 0 ||
        !dwarf_cu_die(value.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&owner, &files, NULL) != 0)
        return (og_source_line){0};
    return (og_source_line){dwarf_filesrc(files, file, NULL, NULL), (uint32_t)line};
}

uint64_t og_start_of_code_at(const og_debug_info *info, uint64_t address)
{
    GElf_Addr bias = 0;
    Elf *file = dwfl_module_getelf(info->module, &bias);
    return og_find_function_start(file, address - bias) + bias;
}

const char *og_source_name_of(og_debug_info *info, uint64_t address, const char *symbol)
{
    const unit *around = unit_at(info, address);
    if (!around)
        return NULL;
    const uint32_t number = og_id_map_get(&around->functions_by_name, og_hash_text(symbol, false));
    return number == OG_NONE ? NULL : dwarf_diename(&around->functions.items[number].die);
}

/* 0 if its code is in another module. */
static uint64_t address_of(const og_debug_info *self, Dwarf_Die *function)
{
    Dwarf_Addr first = 0;
    Dwarf_Addr unused = 0;
    if (dwarf_ranges(function, 0, &unused, &first, &unused) > 0)
        return first + self->bias;
    const char *name = linker_name_of(function);
    const uint32_t number =
        name ? og_id_map_get(&self->symbols_by_name, og_hash_text(name, false)) : OG_NONE;
    return number == OG_NONE ? 0 : self->symbols.items[number].start;
}

static bool calls(const og_debug_info *self, call_site *call, const char *callee)
{
    if (!callee)
        return !address_of(self, &call->callee);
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
        const subprogram *inner = function_at(self, around, next.function);
        for (uint32_t i = inner ? around->functions.items[inner->owner].first_tail_call : OG_NONE;
             i != OG_NONE; i = around->calls.items[i].next_tail_call) {
            call_site *call = &around->calls.items[i];
            const uint64_t address = call->address + self->bias;
            if (calls(self, call, callee)) {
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
    const uint32_t call =
        around ? og_id_map_get(&around->calls_by_address, return_address - 1 - info->bias)
               : OG_NONE;
    if (call != OG_NONE && (!callee || *callee) && !calls(info, &around->calls.items[call], callee))
        return find_tail_call(info, callee, address_of(info, &around->calls.items[call].callee));
    return return_address - 1;
}
