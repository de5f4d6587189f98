/* An HTTP server that is safe on a shared machine. It listens on loopback only, and passes on only
 * requests that name this host and hold its token. It starts no thread, since Graphviz is run in a
 * fork. */
#pragma once

#include "base/writer.h"

#include <signal.h>

typedef enum {
    OG_HTTP_OK = 200,
    OG_HTTP_BAD_REQUEST = 400,
    OG_HTTP_FORBIDDEN = 403,
    OG_HTTP_NOT_FOUND = 404,
    OG_HTTP_WRONG_METHOD = 405,
    OG_HTTP_TOO_LARGE = 413,
} og_http_status;

typedef struct {
    const char *path; /* after the token and its slash */
    struct MHD_Connection *connection;
} og_http_request;

typedef struct {
    og_http_status status;
    const char *type;
    og_writer body;
} og_http_reply;

typedef og_http_reply og_http_handler(void *data, const og_http_request *request);

/* The value of a name in the query, or NULL. */
const char *og_http_argument(const og_http_request *request, const char *name);
/* A line of plain text. */
og_http_reply og_http_refusal(og_http_status status, const char *reason);

typedef struct {
    int socket;
    uint16_t port;
    char token[33];
} og_server;

/* Port 0 stands for any that is free. Returns 0 or an errno. Close it either way. */
OG_MUST_CHECK int og_server_open(og_server *server, uint16_t port);
/* Answers requests, one at a time, until one of the signals comes. The caller has blocked those.
 * Returns 0 or an errno. */
OG_MUST_CHECK int og_serve(og_server *server, const sigset_t *endings, og_http_handler *handler,
                           void *data);
void og_server_close(og_server *server);
