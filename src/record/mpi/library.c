#include "record/mpi/library.h"

#include "journal/environment.h"
#include "record/core/notices.h"
#include "record/core/symbols.h"
#include "record/mpi/abi.h"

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

static void find_kind(void *kind)
{
    *(og_mpi_kind *)kind = og_find_abi() ? OG_MPI_IS_KNOWN : OG_MPI_IS_UNKNOWN;
}

/* Threads that come here together all find the same. */
og_mpi_kind og_kind_of_mpi(void)
{
    static _Atomic og_mpi_kind kind;
    static atomic_bool is_found;
    if (is_found)
        return kind;
    og_mpi_kind found = OG_MPI_IS_A_STUB;
    if (og_find_mpi_function("PMPI_Init"))
        og_on_own_stack(find_kind, &found);
    kind = found;
    is_found = true;
    return found;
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

static void tell_of_unknown_mpi(void *unused)
{
    (void)unused;
    static atomic_bool has_told;
    const char *rank = og_launcher_rank();
    if ((!rank || strcmp(rank, "0") == 0) && !atomic_exchange(&has_told, true))
        og_tell_user(OG_NOTICE_WARNS,
                     "%s runs on an unknown MPI, %s, so the trace has the time in MPI and no "
                     "messages; with that MPI's compiler, run: otter-graph record --add-mpi mpicc",
                     program_invocation_short_name, og_module_defining("PMPI_Init").name);
}

void og_tell_of_unknown_mpi(void)
{
    og_on_own_stack(tell_of_unknown_mpi, NULL);
}
