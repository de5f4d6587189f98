#include "record/mpi/library.h"

#include "journal/environment.h"
#include "record/core/notices.h"
#include "record/core/symbols.h"

#include <dlfcn.h>
#include <errno.h>

/* Python opens MPI late, in a scope of its own. Its module stays open, so that addresses hold. */
static void *find_in_any_scope(const char *name)
{
    void *found = NULL;
    for (unsigned index = 1; !found; index++) {
        const char *module = og_name_of_module(index);
        if (!module)
            break;
        void *scope = dlopen(module, RTLD_LAZY | RTLD_NOLOAD);
        if (!scope)
            continue;
        found = dlsym(scope, name);
        const og_module owner = og_module_at(found);
        if (og_is_recorder(&owner))
            found = NULL;
        if (!found)
            dlclose(scope);
    }
    return found;
}

typedef struct {
    void *scope;
    const char *name;
    void *found;
} search;

static void run_search(void *data)
{
    search *self = data;
    self->found = dlsym(self->scope, self->name);
    if (!self->found)
        self->found = find_in_any_scope(self->name);
    /* The program must not find the recorder's failures in dlerror. */
    dlerror();
}

static void *find(void *scope, const char *name)
{
    search self = {scope, name, NULL};
    if (og_module_defining(name).end)
        og_on_own_stack(run_search, &self);
    return self.found;
}

og_function og_find_mpi_function(const char *name)
{
    return (og_function)find(RTLD_NEXT, name);
}

/* The program may have its own copy of the object (a copy relocation), so the search starts
 * there. */
void *og_find_mpi_object(const char *name)
{
    return find(RTLD_DEFAULT, name);
}

typedef struct {
    const char *name;
    uintptr_t world; /* MPI_COMM_WORLD, or 0 if it is unknown */
} family;

/* Tells Open MPI from the MPICH family: each one's mpi.h names a symbol that the other's library
 * lacks. The handle of MPI_COMM_WORLD is compiled into programs, so no release can change it. */
static family family_in_use(void)
{
    const uintptr_t world_of_mpich = 0x44000000;
    const uintptr_t world_of_standard_abi = 0x101;
    const void *world = og_find_mpi_object("ompi_mpi_comm_world");
    if (world)
        return (family){"Open MPI", (uintptr_t)world};
    if (strstr(og_module_defining("PMPI_Init").name, "libmpi_abi."))
        return (family){"the standard ABI of MPI 5", world_of_standard_abi};
    if (og_find_mpi_object("MPIR_Dup_fn"))
        return (family){"MPICH", world_of_mpich};
    return (family){"an unknown MPI", 0};
}

og_mpi_kind og_kind_of_mpi(void)
{
    static _Atomic og_mpi_kind kind;
    static atomic_bool is_known;
    if (is_known)
        return kind;
    if (og_find_mpi_function("PMPI_Init"))
        kind = strcmp(family_in_use().name, OG_MPI_FAMILY) == 0 ? OG_MPI_IS_OWN : OG_MPI_IS_FOREIGN;
    is_known = true;
    return kind;
}

/* -1 if MPI cannot be asked. */
static int ask_world(const family *used, const char *function)
{
    int (*const ask)(uintptr_t, int *) = (__typeof__(ask))og_find_mpi_function(function);
    int answer = -1;
    if (!ask || !used->world || ask(used->world, &answer) != 0)
        return -1;
    return answer;
}

static void note_place(void *data)
{
    const int *place = data;
    if (place[0] >= 0 && place[1] > place[0])
        og_note_rank((uint32_t)place[0], (uint32_t)place[1]);
}

void og_note_place_in_world(int rank, int size)
{
    og_on_own_stack(note_place, (int[]){rank, size});
}

static void note_foreign_mpi(void *has_world)
{
    static atomic_bool has_told;
    family used = family_in_use();
    if (!*(const bool *)has_world)
        used.world = 0;
    const int rank = ask_world(&used, "PMPI_Comm_rank");
    og_note_place_in_world(rank, ask_world(&used, "PMPI_Comm_size"));
    const char *launched_as = og_launcher_rank();
    const bool is_first = rank >= 0 ? !rank : !launched_as || strcmp(launched_as, "0") == 0;
    if (is_first && !atomic_exchange(&has_told, true))
        og_tell_user(OG_NOTICE_WARNS,
                     "%s runs on %s, and the recorder is built for %s, so it has the time in "
                     "MPI and no messages; build otter-graph with -Dmpicc= and this MPI's mpicc",
                     program_invocation_short_name, used.name, OG_MPI_FAMILY);
}

void og_note_foreign_mpi(bool has_world)
{
    og_on_own_stack(note_foreign_mpi, &has_world);
}
