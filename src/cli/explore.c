#include "base/io/scratch.h"
#include "base/threads.h"
#include "cli/loading.h"
#include "explore/explorer.h"

#include <unistd.h>

typedef struct {
    uint64_t port;
    og_options options;
} settings;

static char *read_port(void *to, const char *option, const char *value)
{
    return og_read_number(option, value, 1, UINT16_MAX, to);
}

static const og_command command = {
    "otter-graph explore",
    "Usage: otter-graph explore TRACE [OPTION...]\n"
    "\n"
    "Serves the report of a trace to your browser. There you can open every folded\n"
    "node, search the whole run, and zoom the timeline down to single tasks. The\n"
    "address that is printed works only on this machine, and contains a secret token.\n"
    "Ctrl+C stops the server.\n",
    "Examples:\n"
    "  otter-graph explore trace.otf2 --source src/\n"
    "  otter-graph explore trace.otf2 --port 8765     on a cluster's login node, then\n"
    "  ssh -N -L 8765:127.0.0.1:8765 login1           on your own machine\n"
    "\n"
    "Exit status: 0 ended, 1 invalid trace, 2 wrong usage, no such input or no port.\n",
};

#if OG_HAS_MICROHTTPD && OG_HAS_GRAPHVIZ
/* Blocks the signals that end the server, so that it can shut down cleanly. Signals that nohup or a
 * shell has set to be ignored stay ignored. */
static sigset_t block_endings(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t endings;
    sigemptyset(&endings);
    for (size_t i = 0; i < OG_COUNT(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&endings, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &endings, NULL);
    return endings;
}

static og_exit announce(const og_server *server)
{
    char host[256] = "HOST";
    (void)gethostname(host, sizeof host - 1);
    og_writer hint = og_writer_to(STDERR_FILENO);
    og_put_message(&hint, "open this address in a browser; Ctrl+C ends the server");
    og_put_message(&hint, "on another machine, first run: ssh -N -L %u:127.0.0.1:%u %s",
                   server->port, server->port, host);
    og_writer_finish(&hint);
    char *address = og_format("http://127.0.0.1:%u/%s/\n", server->port, server->token);
    const og_exit status = og_print(address);
    free(address);
    return status;
}

static og_exit serve_run(og_server *server, og_run *run, const char *name, const settings *self)
{
    og_explorer *explorer = NULL;
    if (!og_accept(og_explorer_new(&explorer, run, name, &self->options.conversion))) {
        og_explorer_free(explorer);
        return OG_EXIT_TROUBLE;
    }
    /* Nothing reads the trace again, so what was unpacked need not wait for the end. */
    og_scratch_remove(0);
    const sigset_t endings = block_endings();
    og_exit status = announce(server);
    const int error = status ? 0 : og_serve(server, &endings, og_answer_request, explorer);
    if (error)
        status = og_trouble("cannot serve: %s", strerror(error));
    og_explorer_free(explorer);
    return status;
}

/* It uses no worker process, because a worker's messages are held back until it ends. */
static og_exit load_and_serve(og_server *server, const og_input *input, const settings *self)
{
    og_run run;
    og_writer faults = og_writer_to(STDERR_FILENO);
    const og_loading loading = {self->options.recovers, .build = OG_BUILD_TO_EXPLORE};
    const bool has_graph = og_load_or_refuse(&run, input, loading, &faults);
    og_writer_finish(&faults);
    const og_exit status = has_graph ? serve_run(server, &run, input->name, self) : OG_EXIT_INVALID;
    og_run_free(&run);
    return status;
}

static og_exit explore(const char *operand, const settings *self)
{
    og_set_threads(self->options.jobs);
    /* The port is opened first, so that one in use is reported before any reading. */
    og_server server;
    const int error = og_server_open(&server, (uint16_t)self->port);
    og_sources found = {0};
    og_input input;
    og_exit status = OG_EXIT_TROUBLE;
    if (error && self->port)
        og_trouble("cannot listen on port %u: %s; give --port another number, or leave it out",
                   (unsigned)self->port, strerror(error));
    else if (error)
        og_trouble("cannot listen on 127.0.0.1: %s; -o report.html needs no server",
                   strerror(error));
    else if (og_find_input(operand, "", &found, &input))
        status = load_and_serve(&server, &input, self);
    og_sources_free(&found);
    og_scratch_remove(0);
    og_server_close(&server);
    return status;
}
#else
static og_exit explore(const char *operand, const settings *self)
{
    (void)operand, (void)self;
    if (!OG_HAS_GRAPHVIZ)
        return og_trouble("this otter-graph was built without Graphviz, which explore needs; "
                          "install it and libmicrohttpd, and build with -Dgraphviz=enabled "
                          "-Dexplore=enabled");
    return og_trouble("this otter-graph was built without libmicrohttpd, which explore needs; "
                      "install it and build with -Dexplore=enabled, or write -o report.html");
}
#endif

og_exit og_explore_command(int argc, char **argv)
{
    settings self = {0};
    const og_option options[] = {
        {"port", 0, "N", "listen on port N; by default, on any free port", .read = read_port,
         &self.port},
        {"source", 0, "DIR", .help = "show each node's source code, found below DIR"},
        {"task", 0, "ID", .help = "show only one task and its descendants"},
        {"phase", 0, "NAME", .help = "show only one phase"},
        {"process", 0, "N", .help = "show only one process"},
        {"view", 0, "VIEW", .help = "graph (default), tree, constructs or dependences"},
        {"color", 0, "BY", .help = "colour by kind, work or construct, and not by share"},
        {"recover", 0, NULL, .help = "use the readable part of an invalid trace"},
        {"layout-timeout", 0, "S", .help = "stop Graphviz after S seconds (default 30)"},
        {OG_JOBS_OPTION},
        {0},
    };
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, options, &self.options, argc, argv, &operands, &status))
        return status;
    if (!og_accept(og_check_operands(command.name, operands)))
        return OG_EXIT_TROUBLE;
    if (operands.count > 1)
        return og_trouble("%zu traces are named; give one", operands.count);
    return explore(operands.items[0], &self);
}
