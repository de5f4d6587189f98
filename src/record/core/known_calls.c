#include "record/core/known_calls.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_NAME_BYTES = 128
};

/* Each list has patterns for what follows a prefix, with a space after each. */

static const char harmless_in_libgomp[] =
    "PLUGIN_* add_alloc alloc free is_alloc error warning atomic_start atomic_end "
    "cancellation_point doacross_post doacross_ull_post loop_*_next sections_next scope_start "
    "offload_* target_data* target_end_data target_map_indirect_ptr target_update "
    "task_reduction_remap taskgroup_reduction_* taskyield ";

/* OMPT reports the ones that matter, and they need no source location of their own. */
static const char harmless_in_libomp[] =
    "atomic_* *alloc free *_allocator begin end bound_* global_* get_* in_parallel ok_to_fork "
    "error flush barrier_master* end_barrier_master calc_original_ivs_rectang "
    "process_loop_nest_rectang for_collapsed_init cancel cancellationpoint "
    "copyprivate_light init_*lock* destroy_*lock "
    "dispatch_deinit dispatch_fini_* dispatch_next_* for_static_fini team_static_init_* "
    "doacross_init doacross_fini doacross_post masked end_masked master end_master scope end_scope "
    "single end_single sections_init next_section end_sections end_reduce_nowait "
    "end_serialized_parallel invoke_task_func omp_get_* omp_has_task_team omp_reg_* "
    "omp_task_complete_if0 omp_task_parts omp_taskyield pause_resource pop_* push_* proxy_task_* "
    "set_thread_limit task_allow_completion_event task_get_* task_reduction_* taskred_* "
    "threadprivate* ";

static const char harmless_in_mpi[] =
    "T_* Type_* Info_* Group_* Op_* Status_* Abi_* Aint_* Errhandler_* Error_* Keyval_* Attr_* "
    "Get_* Pack* Unpack* Query_* Grequest_* Add_error_* Remove_error_* Delete_error_* "
    "*_[cf]2[cf]* *_f082* *_toint *_fromint *_fn *_fn_null *_errhandler* *_keyval *_attr *_name "
    "*_get_* *_attach *_attach_buffer *_set_info *_compare *_port *_map *_rank *_size "
    "Address Alloc_mem Free_mem Cart_coords Cart_get Cart_shift Cartdim_get Comm_group "
    "Comm_remote_group Comm_test_* Comm_is_revoked Comm_revoke Comm_ack_failed Comm_failure_ack "
    "Dims_create *raph_neighbors* Graph_get "
    "Graphdims_get Topo_test Finalized Initialized Is_thread_main Pcontrol Reduce_local "
    "Register_datarep Test_cancelled Win_detach Win_shared_query Wtick* Wtime* File_seek Sizeof* "
    "F_sync_reg* Gpu_query_support Request_is_complete ";

static bool is_listed(const char *patterns, const char *name)
{
    char pattern[MAX_NAME_BYTES];
    for (const char *end = NULL; (end = strchr(patterns, ' ')); patterns = end + 1) {
        (void)snprintf(pattern, sizeof pattern, "%.*s", (int)(end - patterns), patterns);
        if (fnmatch(pattern, name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static const char *after(const char *prefix, const char *name)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static void cut_ending(char *name, const char *ending)
{
    const size_t length = strlen(name);
    if (length > strlen(ending) && strcmp(name + length - strlen(ending), ending) == 0)
        name[length - strlen(ending)] = '\0';
}

static bool is_unknown_in_mpi(const og_symbol_table *wrappers, const char *prefix, const char *rest)
{
    static const char *const endings[] = {"_", "_", "_large", "_f08ts", "_f08", "_f", "_cptr"};
    char name[MAX_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s%s", prefix, rest);
    char *own = name + strlen(prefix);
    for (char *at = own; *at; at++)
        *at = (char)(at == own ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        cut_ending(own, endings[i]);
    if (og_definition_in(wrappers, name))
        return false;
    cut_ending(own, "_c");
    return !is_listed(harmless_in_mpi, own);
}

bool og_is_unknown_call(const og_symbol_table *wrappers, const char *name)
{
    const char *rest = NULL;
    if ((rest = after("MPI_", name)) || (rest = after("PMPI_", name)))
        return is_unknown_in_mpi(wrappers, "MPI_", rest);
    if ((rest = after("MPIX_", name)) || (rest = after("PMPIX_", name)))
        return is_unknown_in_mpi(wrappers, "MPIX_", rest);
    if ((rest = after("GOMP_", name)))
        return !og_definition_in(wrappers, name) && !is_listed(harmless_in_libgomp, rest);
    if ((rest = after("__kmpc_", name)))
        return !og_definition_in(wrappers, name) && !is_listed(harmless_in_libomp, rest);
    return false;
}
