/* Starts the helper process, and ends it once no trace needs it. Any thread may call these. */
#pragma once

#include "api/protocol.h"

typedef struct og_connection og_connection;

/* Gives a reference to this process's helper, which is started if there is none. Call it only in a
 * turn. On failure it sets the message. */
otter_graph_status og_connect(og_connection **connection);
/* Has the helper free a trace, and drops a reference. NULL is ignored. */
void og_disconnect(og_connection *connection, uint64_t trace_id);

/* Returns 0 or an errno; EPIPE if the helper has ended. */
OG_MUST_CHECK int og_submit(og_connection *connection, const og_request *request);
/* For a helper that has died in a call, whose socket may still look open for a moment. */
void og_mark_as_dead(og_connection *connection);
