#include "api/message.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    MAX_CHARACTERS = 1000,
    MAX_BYTES = 4 * MAX_CHARACTERS + 16
};

static _Thread_local char message[MAX_BYTES];

/* Written by the first thread that breaks one. */
static char broken_rule[MAX_CHARACTERS / 2];
static atomic_bool has_broken_rule;

const char *otter_graph_message(void)
{
    return message;
}

otter_graph_status og_set_message(otter_graph_status status, const char *text)
{
    /* The text may be the message itself. */
    const size_t length = strnlen(text, sizeof message - 1);
    memmove(message, text, length);
    message[length] = '\0';
    return status;
}

otter_graph_status og_refuse_with(otter_graph_status status, char *mistake)
{
    og_writer safe = {0};
    og_put_shortened(&safe, mistake, MAX_CHARACTERS);
    og_set_message(status, og_writer_text(&safe));
    og_writer_finish(&safe);
    free(mistake);
    return status;
}

otter_graph_status og_refuse(otter_graph_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = og_vformat(format, arguments);
    va_end(arguments);
    return og_refuse_with(status, text);
}

void og_remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = og_vformat(format, arguments);
    va_end(arguments);
    og_refuse(OTTER_GRAPH_OK, "%s%s%s", message, *message ? "; " : "", text);
    free(text);
}

_Noreturn void og_break_rule(const char *rule, const char *file, uint64_t line)
{
    if (!atomic_exchange(&has_broken_rule, true))
        (void)snprintf(broken_rule, sizeof broken_rule, " at %s:%" PRIu64 " (%s)",
                       og_base_name(file), line, rule);
    og_give_up(OG_BROKEN_RULE);
}

otter_graph_status og_report_failure(og_failure failure)
{
    const bool knows_rule = atomic_exchange(&has_broken_rule, false);
    if (failure == OG_LACK_OF_MEMORY)
        return og_set_message(OTTER_GRAPH_OUT_OF_MEMORY,
                              "out of memory; allow the process more, close other traces, or "
                              "choose a smaller view");
    (void)snprintf(message, sizeof message, "internal error%s; please report it, with the trace",
                   knows_rule ? broken_rule : "");
    return OTTER_GRAPH_INTERNAL_ERROR;
}
