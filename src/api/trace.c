/* Opening and closing a trace, and asking for its figures and tables. */
#include "api/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

char **og_copy_list(const char *const *list)
{
    size_t count = 0;
    size_t text_bytes = 0;
    for (; list && list[count]; count++)
        text_bytes += strlen(list[count]) + 1;
    char **copy = calloc(1, (count + 1) * sizeof *copy + text_bytes);
    if (!copy)
        return NULL;
    char *next = (char *)&copy[count + 1];
    for (size_t i = 0; i < count; i++) {
        copy[i] = next;
        next = stpcpy(next, list[i]) + 1;
    }
    return copy;
}

/* The N of /dev/fd/N and its like. Any other path may be a link to /dev/stdin, so it gives 0. */
static int descriptor_named_by(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"};
    for (size_t i = 0; i < OG_COUNT(folders); i++)
        if (strstr(path, folders[i]) == path)
            return (int)(strtoul(path + strlen(folders[i]), NULL, 10) & INT_MAX);
    return STDIN_FILENO;
}

/* The caller's side chooses the name, so that it can remove the folder if the helper is killed. */
static void name_scratch_folder(char path[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    uint64_t random = (uint64_t)getpid();
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    if (snprintf(path, PATH_MAX, "%s/otter-graph-%" PRIx64, parent && *parent ? parent : "/tmp",
                 random) >= PATH_MAX)
        path[0] = '\0';
}

static void receive_opened(og_receiver *in, void *data)
{
    otter_graph_trace *trace = data;
    trace->fingerprint = og_receive_number(in);
    og_receive_table(in, &trace->tables);
}

static bool gives_handle(otter_graph_status status)
{
    return status == OTTER_GRAPH_OK || status == OTTER_GRAPH_INVALID_TRACE;
}

/* For a call that is not tried again if the helper has lost the trace. */
static otter_graph_status report_if_lost(otter_graph_status status)
{
    return status == OG_TRACE_IS_LOST ? og_set_message(OTTER_GRAPH_OUT_OF_MEMORY, OG_KILLED_MESSAGE)
                                      : status;
}

static void unload(otter_graph_trace *trace)
{
    og_disconnect(trace->connection, trace->id);
    trace->connection = NULL;
}

/* Has the helper read the trace. The first time, the path may name a descriptor of the caller. */
static otter_graph_status load(otter_graph_trace *trace, bool is_first_time)
{
    static uint64_t last_id;
    og_call call = {.arguments = (const char *[]){trace->path, NULL},
                    (const char *const *)trace->options,
                    .receive = receive_opened,
                    trace};
    og_request *request = &call.request;
    og_init_request(request, OG_CALL_OPEN);
    request->trace_id = trace->id = ++last_id;
    name_scratch_folder(request->temporary);
    request->file_number = descriptor_named_by(trace->path);
    if (is_first_time && fcntl(request->file_number, F_GETFD) >= 0)
        request->descriptors[OG_FILE] = request->file_number;
    const int folder = open(is_first_time || !trace->folder ? "." : trace->folder,
                            O_PATH | O_DIRECTORY | O_CLOEXEC);
    request->descriptors[OG_WORKING_FOLDER] = folder;
    if (folder < 0 && trace->path[0] != '/')
        return og_set_message(OTTER_GRAPH_FILE_ERROR,
                              "cannot open the working folder; give the trace's whole path");
    otter_graph_status status = og_connect(&trace->connection);
    if (status == OTTER_GRAPH_OK)
        status = og_make_call(trace->connection, &call);
    if (folder >= 0)
        close(folder);
    if (!gives_handle(status))
        unload(trace);
    return report_if_lost(status);
}

static otter_graph_status load_again(otter_graph_trace *trace)
{
    const uint64_t fingerprint = trace->fingerprint;
    unload(trace);
    const otter_graph_status status = load(trace, false);
    const bool is_same = trace->fingerprint == fingerprint;
    trace->fingerprint = fingerprint;
    if (gives_handle(status) && is_same)
        return OTTER_GRAPH_OK;
    unload(trace);
    if (status == OTTER_GRAPH_OUT_OF_MEMORY || status == OTTER_GRAPH_INTERNAL_ERROR)
        return status;
    return og_set_message(OTTER_GRAPH_FILE_ERROR,
                          "the library's helper process no longer has the trace, whose files have "
                          "changed or gone since it was opened; open it again");
}

static otter_graph_status call_helper(const otter_graph_trace *trace, og_call *call)
{
    call->request.trace_id = trace->id;
    return trace->connection ? og_make_call(trace->connection, call) : OG_TRACE_IS_LOST;
}

otter_graph_status og_call_on_trace(otter_graph_trace *trace, og_call *call)
{
    otter_graph_status status = call_helper(trace, call);
    if (status != OG_TRACE_IS_LOST)
        return status;
    status = load_again(trace);
    if (status == OTTER_GRAPH_OK)
        status = call_helper(trace, call);
    return report_if_lost(status);
}

static void free_trace(otter_graph_trace *trace)
{
    unload(trace);
    og_free_tables(trace->tables);
    free(trace->path);
    free(trace->folder);
    free((void *)trace->options);
    free(trace);
}

/* NULL if memory runs out. */
static otter_graph_trace *new_trace(const char *path, const char *const *options)
{
    otter_graph_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    trace->references = 1;
    trace->path = strdup(path);
    trace->options = og_copy_list(options);
    errno = 0;
    if (path[0] != '/')
        trace->folder = getcwd(NULL, 0);
    if (trace->path && trace->options && (trace->folder || errno != ENOMEM))
        return trace;
    free_trace(trace);
    return NULL;
}

otter_graph_status otter_graph_open(const char *path, const char *const *options,
                                    otter_graph_trace **trace)
{
    if (trace)
        *trace = NULL;
    if (!path || !trace)
        return OG_REFUSE_NULL("path and trace");
    otter_graph_trace *opened = new_trace(path, options);
    if (!opened)
        return og_report_errno(ENOMEM);
    og_begin_turn();
    const otter_graph_status status = load(opened, true);
    if (gives_handle(status))
        *trace = opened;
    else
        free_trace(opened);
    return og_end_turn(status);
}

void otter_graph_close(otter_graph_trace *trace)
{
    if (trace && --trace->references == 0)
        free_trace(trace);
}

/* Asks the helper, unless the trace has the table already. *table is NULL on failure. */
static otter_graph_status get_table(otter_graph_trace *trace, og_call_kind kind, const char *name,
                                    const otter_graph_table **table)
{
    og_begin_turn();
    otter_graph_status status = OTTER_GRAPH_OK;
    if (!og_find_table(trace->tables, kind, name)) {
        og_call call = {
            .arguments = (const char *[]){name, NULL}, .receive = og_receive_table, &trace->tables};
        og_init_request(&call.request, kind);
        status = og_call_on_trace(trace, &call);
    }
    *table = status == OTTER_GRAPH_OK ? og_find_table(trace->tables, kind, name) : NULL;
    if (*table)
        og_set_message(status, (*table)->message);
    return og_end_turn(status);
}

otter_graph_status otter_graph_figure(otter_graph_trace *trace, const char *name, uint64_t *value)
{
    if (!trace || !name || !value)
        return OG_REFUSE_NULL("trace, name and value");
    const otter_graph_table *figure = NULL;
    const otter_graph_status status = get_table(trace, OG_CALL_FIGURE, name, &figure);
    if (figure)
        *value = figure->cells[0].number;
    return status;
}

otter_graph_status otter_graph_list(otter_graph_trace *trace, const char *name,
                                    const otter_graph_table **table)
{
    if (table)
        *table = NULL;
    if (!trace || !name || !table)
        return OG_REFUSE_NULL("trace, name and table");
    return get_table(trace, OG_CALL_LIST, name, table);
}
