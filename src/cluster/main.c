/* otter-graph-mpi: the commands of otter-graph, run by all ranks of a launch as analysers. */
#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/jobs/runner.h"
#include "cli/own_cores.h"
#include "cluster/runner.h"
#include "cluster/world.h"
#include "journal/environment.h"

#include <fcntl.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "Usage: mpirun -n N otter-graph-mpi validate TRACE... [OPTION...]\n"
    "       mpirun -n N otter-graph-mpi stats TRACE [OPTION...]\n"
    "       mpirun -n N otter-graph-mpi TRACE --view constructs -o FILE [OPTION...]\n"
    "       mpirun -n N otter-graph-mpi record --finish DIR\n"
    "\n"
    "Shares the ranks of an MPI trace among N analysers, for a trace that is too\n"
    "large for one node. Options, output and exit status are those of otter-graph.\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 64 otter-graph-mpi stats run/traces.otf2\n"
    "  srun otter-graph-mpi validate run/ --strict\n"
    "  otter-graph-mpi stats --help\n";

static struct {
    int descriptor; /* the standard error that this analyser was started with */
    char text[256];
} memory_error;

/* Any thread may call MPI_Abort here, because other threads run only while the main one is outside
 * MPI. */
static void end_all_for_lack_of_memory(void)
{
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    og_scratch_remove_at_exit();
    (void)!write(memory_error.descriptor, memory_error.text, strlen(memory_error.text));
    MPI_Abort(MPI_COMM_WORLD, OG_EXIT_INVALID);
    _exit(OG_EXIT_INVALID);
}

/* All analysers print the same, so all but the first print to /dev/null. */
static void prepare_output(const og_analysers *analysers)
{
    memory_error.descriptor = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    (void)snprintf(
        memory_error.text, sizeof memory_error.text,
        "error[out-of-memory]: an allocation failed in analyser %u of %u\n"
        "  help: run on more nodes, or allow more memory (ulimit -v, or --mem under Slurm)\n",
        analysers->own, analysers->count);
    og_on_out_of_memory(end_all_for_lack_of_memory);
    if (!analysers->own)
        return;
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

static og_exit run_command(int argc, char **argv)
{
    static const char *const for_one_node[] = {"diff", "explore", "record", "scale"};
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return argc < 2 ? og_trouble("no trace given; see otter-graph-mpi --help")
                        : og_print(usage);
    if (strcmp(argv[1], "validate") == 0)
        return og_validate_command(argc - 1, argv + 1);
    if (strcmp(argv[1], "stats") == 0)
        return og_stats_command(argc - 1, argv + 1);
    if (argc > 2 && strcmp(argv[1], "record") == 0 && og_starts_with(argv[2], "--finish"))
        return og_record_command(argc - 1, argv + 1);
    for (size_t i = 0; i < OG_COUNT(for_one_node); i++)
        if (strcmp(argv[1], for_one_node[i]) == 0)
            return og_trouble("analysers cannot share %s; run otter-graph %s", argv[1], argv[1]);
    return og_convert_on_analysers(argc, argv);
}

int main(int argc, char **argv)
{
    og_restore_cores();
    og_tune_allocator();
    /* Open MPI gives its ranks a terminal, even where the output goes to a file. */
    setenv("NO_COLOR", "1", true);
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    const og_analysers analysers = og_analysers_of_world();
    /* A single analyser has the whole run, so it works as otter-graph does. */
    if (analysers.count == 1) {
        MPI_Finalize();
        og_install_handlers();
        /* Under the launcher of another MPI, each process is an MPI_COMM_WORLD of its own, and
         * would read the whole trace. */
        if (strcmp(og_text_or(og_launcher_rank(), "0"), "0") != 0)
            return (int)og_trouble(
                "the launcher has started several analysers, but MPI does not connect "
                "them; use the mpirun of the MPI that otter-graph-mpi is built with, "
                "or give srun the --mpi that it needs");
        return (int)run_command(argc, argv);
    }
    og_install_handlers();
    prepare_output(&analysers);
    const og_exit status =
        og_run_on_analysers(&analysers, og_share_of_cores(), run_command, argc, argv);
    MPI_Finalize();
    return (int)status;
}
