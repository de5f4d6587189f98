#include "record/core/imports.h"

#include "record/core/known_calls.h"
#include "record/core/process.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    const og_symbol_table *table;
    const og_elf_symbol *symbol;
    const char *name;
    const uintptr_t *slot; /* where the loader puts the symbol's address */
} import;

/* A pass over the imports of the modules that have been loaded since it last ran. */
typedef struct {
    void (*take)(const import *each, const og_symbol_table *wrappers);
    const void *spared; /* an address in a module to leave out, or NULL */
    _Atomic uint64_t loaded;
} pass;

static og_symbol_table own_symbols(void)
{
    const og_module recorder = og_module_at(&og_module_epoch);
    return og_symbols_of(&recorder);
}

static void take_imports(const pass *self, const og_symbol_table *table, bool is_in_plt,
                         const og_symbol_table *wrappers)
{
    const og_relocations list = is_in_plt ? table->calls : table->data;
    for (const og_relocation *each = list.first; each != list.end; each++) {
        const og_elf_symbol *symbol = &table->symbols[ELF64_R_SYM(each->r_info)];
        if (symbol->st_name && symbol->st_shndx == SHN_UNDEF && !each->r_addend &&
            ELF64_ST_TYPE(symbol->st_info) <= STT_FUNC && each->r_offset % sizeof(uintptr_t) == 0)
            self->take(
                &(import){
                    table,
                    symbol,
                    table->names + symbol->st_name,
                    (const uintptr_t *)(table->module.base + each->r_offset),
                },
                wrappers);
    }
}

static void take_module(const og_module *module, const void *data)
{
    const pass *self = data;
    if (og_is_recorder(module) || og_module_has(module, self->spared))
        return;
    const og_symbol_table wrappers = own_symbols();
    const og_symbol_table table = og_symbols_of(module);
    take_imports(self, &table, false, &wrappers);
    take_imports(self, &table, true, &wrappers);
}

/* `loaded` is a result of og_count_loads. All those modules must be relocated already. */
static void run_pass(pass *self, uint64_t loaded)
{
    og_visit_modules(atomic_exchange(&self->loaded, loaded), loaded, take_module, self);
}

/* MPI's own libraries, such as its Fortran bindings, import every MPI function, used or not. */
static bool is_part_of_mpi(const og_symbol_table *table)
{
    static const char *const signs[] = {"MPI_Finalize", "mpi_finalize_", "mpi_finalize_f08_",
                                        "MPI_File_open"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (og_definition_in(table, signs[i]))
            return true;
    return strstr(table->module.name, "/mca_");
}

static bool may_wait_unseen(const import *each, const og_symbol_table *wrappers)
{
    if (!og_is_unknown_call(wrappers, each->name) || is_part_of_mpi(each->table))
        return false;
    const og_module owner = og_module_defining(each->name);
    const og_symbol_table table = og_symbols_of(&owner);
    const og_elf_symbol *definition = og_definition_in(&table, each->name);
    /* libomp reports its waits through OMPT, whatever the call. */
    if (!definition || ELF64_ST_TYPE(definition->st_info) != STT_FUNC ||
        og_definition_in(&table, "__kmpc_fork_call"))
        return false;
    /* A Fortran program may have routines of its own whose names begin with "mpi_". */
    return *each->name != 'm' || is_part_of_mpi(&table);
}

static void check_import(const import *each, const og_symbol_table *wrappers)
{
    if (ELF64_ST_BIND(each->symbol->st_info) == STB_WEAK &&
        og_module_has(&wrappers->module, (const void *)*each->slot) &&
        !og_module_defining(each->name).end && strcmp(each->name, "omp_control_tool") != 0)
        og_patch_word(&each->table->module, each->slot, 0);
    if (may_wait_unseen(each, wrappers))
        og_note_gap(each->name);
}

/* The loader ignores a symbol whose address is 0. The Fortran wrappers stay visible, since MPI's
 * Fortran library may be loaded later. */
static void hide_wrappers_that_mpi_lacks(void)
{
    static bool is_done;
    if (is_done)
        return;
    const og_module mpi = og_module_defining("PMPI_Init");
    is_done = mpi.end;
    const og_symbol_table functions = og_symbols_of(&mpi);
    const og_symbol_table wrappers = own_symbols();
    for (size_t i = is_done ? og_count_symbols(&wrappers) : 0; i-- > 0;) {
        const char *name = wrappers.names + wrappers.symbols[i].st_name;
        if (strncmp(name + (*name == 'P'), "MPI", strlen("MPI")) == 0 &&
            !og_definition_in(&functions, name) && !og_module_defining(name).end)
            og_patch_word(&wrappers.module, &wrappers.symbols[i].st_value, 0);
    }
}

static pass checks = {.take = check_import};

static void check_new_modules(void *unused)
{
    (void)unused;
    run_pass(&checks, og_count_loads());
    hide_wrappers_that_mpi_lacks();
}

/* The start-up code of every module calls this hook of gprof's if it exists: after the loader has
 * relocated the module, before its constructors, and under the loader's lock. */
OG_EXPORTED void og_on_module_start(void) __asm__("__gmon_start__");

__attribute__((constructor)) static void check_at_start(void)
{
    if (og_count_loads() != checks.loaded)
        og_on_own_stack(check_new_modules, NULL);
}

void og_on_module_start(void)
{
    check_at_start();
}

static void redirect(const import *each, const og_symbol_table *wrappers)
{
    if (strncmp(each->name, "GOMP_", strlen("GOMP_")) != 0 &&
        strncmp(each->name, "omp_", strlen("omp_")) != 0 &&
        strncmp(each->name, "__kmpc_", strlen("__kmpc_")) != 0)
        return;
    const og_elf_symbol *wrapper = og_definition_in(wrappers, each->name);
    if (wrapper && *each->slot)
        og_patch_word(&each->table->module, each->slot, wrappers->module.base + wrapper->st_value);
}

static pass redirections = {.take = redirect};

static void redirect_new_modules(void *unused)
{
    (void)unused;
    const uint64_t loaded = og_count_loads();
    /* This waits for the loader's lock, and so until all those modules are relocated. */
    dladdr(&redirections, &(Dl_info){0});
    run_pass(&redirections, loaded);
    check_new_modules(NULL);
}

void og_redirect_openmp_calls(const void *runtime)
{
    redirections.spared = runtime;
    if (og_count_loads() != redirections.loaded)
        og_on_own_stack(redirect_new_modules, NULL);
}
