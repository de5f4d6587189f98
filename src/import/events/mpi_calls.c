#include "import/events/mpi_calls.h"

#include "base/text.h"

#include <fnmatch.h>
#include <otf2/OTF2_Definitions.h>

/* The recordings of otter-graph in which a call lacks no edges, even where it has no event. */
typedef enum {
    IN_NONE,
    IN_WHOLE_ONES_WITH_SIZES, /* and not in windows */
    IN_THOSE_WITH_SIZES,
    IN_ALL,
} coverage;

/* The first pattern that matches decides. */
static const struct {
    const char *pattern;
    uint8_t traits, coverage;
} calls[] = {
    {"init|init_thread|finalize|session_*", OG_SETS_UP, IN_NONE},
    {"probe|mprobe", OG_PROBES, IN_NONE},
    {"test?(all|any|some)|i?(m)probe|parrived|win_test", OG_POLLS, IN_NONE},
    {"ssend|issend", OG_SENDS_SYNCHRONOUSLY, IN_NONE},
    {"send_init|bsend_init|rsend_init|recv_init", 0, IN_NONE},
    /* Score-P writes a neighbourhood collective as one of the whole communicator. */
    {"*neighbor_all*", OG_MAKES_NO_EDGE, IN_THOSE_WITH_SIZES},
    {"comm_spawn*|comm_accept|comm_connect|comm_join", OG_MAKES_NO_EDGE, IN_NONE},
    {"win_lock*", OG_MAKES_NO_EDGE, IN_NONE},
    {"win_start|win_complete|win_post|win_wait", OG_NEEDS_EVENT, IN_WHOLE_ONES_WITH_SIZES},
    {"ssend_init|?(i)mrecv", OG_NEEDS_EVENT, IN_ALL},
    /* The first is a partitioned message or a persistent collective. */
    {"*_init|isendrecv*", OG_NEEDS_EVENT, IN_THOSE_WITH_SIZES},
    {"barrier", OG_NEEDS_EVENT | OG_ONLY_SYNCHRONISES, IN_NONE},
    {"?(i)@(barrier|bcast|?(ex)scan|?(all)gather?(v)|scatter?(v)|alltoall?([vw]))|win_fence",
     OG_NEEDS_EVENT, IN_NONE},
    {"?(inter)comm_create_from_group?(s)|comm_?(i)@(agree|shrink)", OG_NEEDS_EVENT, IN_NONE},
    {"?(i)@(allreduce|reduce|reduce_scatter*)", OG_NEEDS_EVENT, IN_NONE},
};

static bool is_covered(coverage by, const og_process_traits *traits)
{
    if (by == IN_WHOLE_ONES_WITH_SIZES && !traits->window.is_cut)
        by = IN_THOSE_WITH_SIZES;
    return traits->is_recorded &&
           (by == IN_ALL || (by == IN_THOSE_WITH_SIZES && traits->has_sizes));
}

static uint8_t look_up(const og_archive *archive, const char *name)
{
    /* TAU adds brackets, EZTrace an underscore for Fortran, and MPI 4 "_c" for large counts. */
    char *bare = og_format("%.*s", (int)strcspn(name, "( "), name);
    if (og_ends_with(bare, "_") || og_ends_with(bare, "_c"))
        *strrchr(bare, '_') = '\0';
    uint8_t traits = 0;
    bool is_found = false;
    for (size_t i = 0; i < OG_COUNT(calls) && !is_found; i++) {
        char *pattern = og_format("@(%s)", calls[i].pattern);
        is_found = fnmatch(pattern, bare, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
        if (is_found && !is_covered(calls[i].coverage, &archive->traits))
            traits = calls[i].traits;
        free(pattern);
    }
    free(bare);
    return traits;
}

/* MPI reserves the prefix. Paradigms mislead: EZTrace gives none, and old Score-P gives MPI's to a
 * region around the whole program. */
bool og_is_mpi_call(const og_archive *archive, const og_region *region)
{
    const char *name = og_defined_string(archive->definitions, region->name);
    const bool may_be_fortran = region->paradigm == OTF2_PARADIGM_MPI || archive->traits.mpi_gaps;
    return og_starts_with(name, "MPI_") || (may_be_fortran && og_starts_with(name, "mpi_"));
}

uint8_t og_traits_of_mpi_call(const og_archive *archive, const og_region *region)
{
    if (!og_is_mpi_call(archive, region))
        return 0;
    const uint8_t traits =
        look_up(archive, og_defined_string(archive->definitions, region->name) + strlen("MPI_"));
    return OG_IS_MPI_CALL | traits;
}
