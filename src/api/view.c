/* Choosing a view, and writing it to a file. */
#include "api/trace.h"
#include "base/io/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

otter_graph_status otter_graph_choose_view(otter_graph_trace *trace, const char *const *options,
                                           otter_graph_view **view)
{
    if (view)
        *view = NULL;
    if (!trace || !view)
        return OG_REFUSE_NULL("trace and view");
    og_call call = {.view_options = options};
    og_init_request(&call.request, OG_CALL_CHECK_VIEW);
    og_begin_turn();
    const otter_graph_status status = og_end_turn(og_call_on_trace(trace, &call));
    if (status != OTTER_GRAPH_OK)
        return status;
    char **copied = og_copy_list(options);
    *view = copied ? malloc(sizeof **view) : NULL;
    if (!*view) {
        free((void *)copied);
        return og_report_errno(ENOMEM);
    }
    **view = (otter_graph_view){trace, copied};
    trace->references++;
    return OTTER_GRAPH_OK;
}

void otter_graph_close_view(otter_graph_view *view)
{
    if (!view)
        return;
    otter_graph_close(view->trace);
    free((void *)view->options);
    free(view);
}

/* Has the helper word the error, since the path must be made safe for the message. */
static otter_graph_status report_write_error(otter_graph_trace *trace, og_call *call, int error)
{
    og_init_request(&call->request, OG_CALL_CHECK_WRITE);
    call->request.write_error = error;
    return og_call_on_trace(trace, call);
}

/* The file is opened here and not in the worker, so that the path means what it means to the
 * caller: with its working folder, its /dev/stdout, its umask and its permissions. */
static otter_graph_status write_file(otter_graph_trace *trace, og_call *call, const char *path)
{
    /* Static, since it is too large for a small stack, and only one call runs at a time. */
    static og_atomic_file file;
    int error = og_atomic_open(&file, path, NULL);
    if (error)
        return report_write_error(trace, call, error);
    og_request *request = &call->request;
    og_init_request(request, OG_CALL_WRITE);
    const int folder = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    request->descriptors[OG_WORKING_FOLDER] = folder;
    request->descriptors[OG_FILE] = file.descriptor;
    memcpy(request->temporary, file.temporary, sizeof file.temporary);
    const otter_graph_status status = og_call_on_trace(trace, call);
    if (folder >= 0)
        close(folder);
    if (status == OTTER_GRAPH_OK)
        error = og_atomic_commit(&file);
    else
        og_atomic_discard(&file);
    return error ? report_write_error(trace, call, error) : status;
}

otter_graph_status otter_graph_write(const otter_graph_view *view, const char *format,
                                     const char *path, const char *const *options)
{
    if (!view || !format || !path)
        return OG_REFUSE_NULL("view, format and path");
    og_call call = {.arguments = (const char *[]){format, path, NULL},
                    options,
                    (const char *const *)view->options};
    og_init_request(&call.request, OG_CALL_CHECK_WRITE);
    og_begin_turn();
    struct stat earlier;
    if (stat(path, &earlier) == 0) {
        call.request.device = earlier.st_dev;
        call.request.inode = earlier.st_ino;
    }
    otter_graph_status status = og_call_on_trace(view->trace, &call);
    if (status == OTTER_GRAPH_OK)
        status = write_file(view->trace, &call, path);
    return og_end_turn(status);
}
