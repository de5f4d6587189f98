#include "api/helper/worker.h"

#include "base/text.h"
#include "base/threads.h"

void og_send_number(og_worker *worker, uint64_t number)
{
    og_put_bytes(&worker->reply, (const char *)&number, sizeof number);
}

void og_send_text(og_worker *worker, const char *text)
{
    og_send_number(worker, strlen(text));
    og_put(&worker->reply, text);
}

otter_graph_status og_refuse_if(og_worker *worker, otter_graph_status status, char *mistake)
{
    if (!mistake)
        return OTTER_GRAPH_OK;
    worker->message.count = 0;
    og_put(&worker->message, mistake);
    free(mistake);
    return status;
}

otter_graph_status og_refuse(og_worker *worker, otter_graph_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    og_refuse_if(worker, status, og_vformat(format, arguments));
    va_end(arguments);
    return status;
}

void og_remark(og_worker *worker, const char *text)
{
    og_put_format(&worker->message, "%s%s", worker->message.count ? "; " : "", text);
}

otter_graph_status og_find_name(og_worker *worker, const char *what, const char *name,
                                const char *const *names, size_t *index)
{
    for (*index = 0; names[*index]; ++*index)
        if (strcmp(names[*index], name) == 0)
            return OTTER_GRAPH_OK;
    og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT, "there is no %s \"%s\"; give one of ", what, name);
    for (size_t i = 0; names[i]; i++)
        og_put_format(&worker->message, "%s%s", i ? ", " : "", names[i]);
    return OTTER_GRAPH_BAD_ARGUMENT;
}

otter_graph_status og_read_options(og_worker *worker, const og_strings *given,
                                   const char *const *known, og_options *options)
{
    otter_graph_status status = OTTER_GRAPH_OK;
    for (size_t i = 0; i < given->count && status == OTTER_GRAPH_OK; i++) {
        const char *option = given->items[i];
        const size_t length = strcspn(option, "=");
        char *name = og_format("%.*s", (int)length, option);
        const char *value = option[length] ? option + length + 1 : NULL;
        size_t index = 0;
        status = og_find_name(worker, "option", name, known, &index);
        if (status == OTTER_GRAPH_OK)
            status =
                og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT, og_set_option(options, name, value));
        free(name);
    }
    return status;
}

static void receive_strings(og_worker *worker)
{
    og_receiver in;
    og_start_receiving(&in, worker->request->descriptors[OG_DATA_SOCKET], -1);
    og_strings *lists[] = {&worker->arguments, &worker->options, &worker->view_options};
    for (size_t i = 0; i < OG_COUNT(lists); i++)
        for (uint64_t count = og_receive_number(&in); count && !in.has_failed; count--)
            OG_PUSH(*lists[i], og_receive_text(&in));
    /* Unless the caller has died, and then nobody hears of it. */
    if (in.has_failed)
        og_out_of_memory();
}

og_kept_trace *og_serve_call(const og_request *request, og_kept_trace *trace)
{
    static og_call_handler *const handlers[] = {
        [OG_CALL_OPEN] = og_serve_open,           [OG_CALL_FIGURE] = og_serve_figure,
        [OG_CALL_LIST] = og_serve_list,           [OG_CALL_CHECK_VIEW] = og_serve_check_view,
        [OG_CALL_TO_IGRAPH] = og_serve_to_igraph, [OG_CALL_CHECK_WRITE] = og_serve_check_write,
        [OG_CALL_WRITE] = og_serve_write};
    og_worker worker = {request, .trace = trace,
                        .reply = og_writer_to(request->descriptors[OG_DATA_SOCKET])};
    receive_strings(&worker);
    if (trace)
        og_set_threads(trace->jobs);
    const otter_graph_status status = handlers[request->kind](&worker);

    og_writer safe = {0};
    og_put_shortened(&safe, og_writer_text(&worker.message), OG_MAX_MESSAGE_CHARACTERS);
    og_send_number(&worker, OG_STATUS_FOLLOWS);
    og_send_number(&worker, (uint64_t)status);
    og_send_text(&worker, og_writer_text(&safe));
    og_writer_finish(&worker.reply);

    /* A worker that has opened a trace lives on. */
    og_writer_finish(&safe);
    og_writer_finish(&worker.message);
    og_strings_free(&worker.arguments);
    og_strings_free(&worker.options);
    return worker.trace;
}
