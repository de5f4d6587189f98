/* What otter_graph_message returns. */
#pragma once

#include "api/attempt.h"

#include <otter-graph.h>

/* For text that is safe and short. It needs no memory, and so no attempt. Returns `status`. */
otter_graph_status og_set_message(otter_graph_status status, const char *text);

/* Within an attempt, on its first thread. The text may come from a trace. */

/* Replaces the message, and returns `status`. */
OG_PRINTF(2, 3) otter_graph_status og_refuse(otter_graph_status status, const char *format, ...);
/* The same for a mistake that another layer has worded, which it frees. */
otter_graph_status og_refuse_with(otter_graph_status status, char *mistake);
/* Adds to the message of a call that succeeds. */
OG_PRINTF(1, 2) void og_remark(const char *format, ...);

/* Gives the attempt up, on any of its threads, where the command would abort. */
_Noreturn void og_break_rule(const char *rule, const char *file, uint64_t line);
/* Words the failure of an attempt. */
otter_graph_status og_report_failure(og_failure failure);
