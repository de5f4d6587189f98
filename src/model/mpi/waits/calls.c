#include "model/mpi/waits/calls.h"

#include <fnmatch.h>

/* The first pattern that matches decides. Tracers add to the end of a name, so all end in a star.
 */
static const struct {
    const char *pattern;
    og_call_role role;
} roles[] = {
    {"mpi_file_*", OG_USES_FILE},
    {"mpi_@(test_cancelled|reduce_local|*_init)*", OG_NEVER_WAITS},
    {"mpi_?(win_)wait*", OG_COMPLETES},
    {"mpi_intercomm_create*", OG_JOINS_GROUPS},
    {"mpi_win_start*", OG_STARTS_EPOCH},
    {"mpi_@(test|request_get_status|parrived|win_test)*", OG_TESTS},
    {"mpi_i?(m)probe*", OG_POLLS_PROBE},
    {"mpi_probe*", OG_WAITS_IN_PROBE},
    {"mpi_@(?([sr])send|recv|mprobe|buffer_@(detach|flush)|*_@(detach|flush)_buffer)*",
     OG_MAY_WAIT},
    {"mpi_@(barrier|bcast|?(ex)scan|?(all)@(gather|reduce)|scatter|alltoall|neighbor_)*",
     OG_MAY_WAIT},
    {"mpi_win_@(allocate|create|free|fence|complete|?(un)lock|flush)*", OG_MAY_WAIT},
    {"mpi_comm_@(dup|create|split|free|disconnect|spawn|accept|connect|join|agree|shrink)*",
     OG_MAY_WAIT},
    {"mpi_@(intercomm_|cart_sub|@(cart|graph|dist_graph)_create)*", OG_MAY_WAIT},
};

static og_call_role role_of(const char *name)
{
    for (size_t i = 0; i < OG_COUNT(roles); i++)
        if (fnmatch(roles[i].pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return roles[i].role;
    return OG_NEVER_WAITS;
}

uint8_t *og_roles_of_sites(const og_names *names)
{
    uint8_t *by_site = og_alloc(names->sites.count + 1, 1);
    og_id_map first_sites = {0}; /* by label */
    for (uint32_t site = 0; site < names->sites.count; site++) {
        const uint32_t label = og_site_at(names, site).label;
        const uint32_t first = og_id_map_intern(&first_sites, label, site);
        by_site[site + 1] =
            first == site ? role_of(og_string_at(&names->strings, label)) : by_site[first + 1];
    }
    og_id_map_free(&first_sites);
    return by_site;
}
