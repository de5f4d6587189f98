#include "record/mpi_library.h"

#include "journal/environment.h"
#include "record/letters.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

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

static void *find(void *scope, const char *name)
{
    const og_thread_state saved = og_save_thread_state();
    void *found = dlsym(scope, name);
    if (!found)
        found = find_in_any_scope(name);
    /* The program must not find our failures there. */
    dlerror();
    og_restore_thread_state(saved);
    return found;
}

og_function og_find_mpi_function(const char *name)
{
    const og_function found = (og_function)find(RTLD_NEXT, name);
    if (!found)
        og_give_up("the program calls %s, but has loaded no MPI that has it", name);
    return found;
}

/* The program may hold the copy that counts, so the search starts there. */
void *og_find_mpi_object(const char *name)
{
    return find(RTLD_DEFAULT, name);
}

/* Each family's mpi.h names a symbol that the other's library lacks. */
static const char *family_in_use(void)
{
    if (og_find_mpi_object("ompi_mpi_comm_world"))
        return "Open MPI";
    if (og_find_mpi_object("MPIR_Dup_fn"))
        return "MPICH";
    return "an unknown MPI";
}

static og_mpi_kind kind;

static void find_kind(void)
{
    if (!find(RTLD_NEXT, "PMPI_Init"))
        return;
    const char *family = family_in_use();
    const char *rank = og_launcher_rank();
    kind = OG_MPI_IS_FOREIGN;
    if (strcmp(family, OG_MPI_FAMILY) == 0)
        kind = OG_MPI_IS_OWN;
    else if (!rank || strcmp(rank, "0") == 0)
        og_tell_warning("%s runs on %s, and the recorder is built for %s, so it has the time in "
                        "MPI and no messages; build otter-graph with -Dmpicc= and this MPI's mpicc",
                        program_invocation_short_name, family, OG_MPI_FAMILY);
}

og_mpi_kind og_kind_of_mpi(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_kind);
    return kind;
}
