#include "api/helper/worker.h"

#include "base/io/scratch.h"
#include "base/text.h"
#include "base/threads.h"

#include <unistd.h>

void og_send_number(og_worker *worker, uint64_t number)
{
    og_put_bytes(&worker->reply, (const char *)&number, sizeof number);
}

void og_send_text(og_worker *worker, const char *text)
{
    og_send_number(worker, strlen(text));
    og_put(&worker->reply, text);
}

static void finish_reply(og_worker *worker, otter_graph_status status, const char *message)
{
    og_writer safe = {0};
    og_put_shortened(&safe, message, OG_MAX_MESSAGE_CHARACTERS);
    og_send_number(worker, OG_STATUS_FOLLOWS);
    og_send_number(worker, (uint64_t)status);
    og_send_text(worker, og_writer_text(&safe));
    og_writer_finish(&worker->reply);
    og_writer_finish(&safe);
}

void og_refuse(og_worker *worker, otter_graph_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finish_reply(worker, status, og_vformat(format, arguments));
    va_end(arguments);
    og_scratch_remove(0);
    _exit(EXIT_SUCCESS);
}

void og_refuse_if(og_worker *worker, otter_graph_status status, const char *mistake)
{
    if (mistake)
        og_refuse(worker, status, "%s", mistake);
}

void og_remark(og_worker *worker, const char *text)
{
    og_put_format(&worker->message, "%s%s", worker->message.count ? "; " : "", text);
}

size_t og_find_name(og_worker *worker, const char *what, const char *name, const char *const *names)
{
    for (size_t i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    og_writer list = {0};
    for (size_t i = 0; names[i]; i++)
        og_put_format(&list, "%s%s", i ? ", " : "", names[i]);
    og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT, "there is no %s \"%s\"; give one of %s", what, name,
              og_writer_text(&list));
}

void og_read_options(og_worker *worker, const og_strings *given, const char *const *known,
                     og_options *options)
{
    OG_EACH (option, *given) {
        char *value = *option;
        const char *name = strsep(&value, "=");
        og_find_name(worker, "option", name, known);
        og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT, og_set_option(options, name, value));
    }
}

static void receive_strings(og_worker *worker)
{
    og_receiver in;
    og_start_receiving(&in, worker->request->descriptors[OG_DATA_SOCKET], -1);
    og_strings *lists[] = {&worker->arguments, &worker->options, &worker->view_options};
    for (size_t i = 0; i < OG_COUNT(lists); i++)
        for (uint64_t count = og_receive_number(&in); count && !in.has_failed; count--)
            OG_PUSH(*lists[i], og_receive_text(&in));
    /* Either memory has run out, or the caller has died and will read no reply. */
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
    handlers[request->kind](&worker);
    finish_reply(&worker, worker.status, og_writer_text(&worker.message));

    /* A worker that has opened a trace lives on. */
    og_writer_finish(&worker.message);
    og_strings_free(&worker.arguments);
    og_strings_free(&worker.options);
    return worker.trace;
}
