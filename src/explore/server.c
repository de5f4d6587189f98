#include "explore/server.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdio.h>
#include <strings.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    MAX_STRANGERS = 128,
    MAX_CONNECTIONS = 2 * MAX_STRANGERS,
    MAX_REQUEST_BYTES = 32 << 10, /* browsers send the cookies of every other server on localhost */
    IDLE_SECONDS = 60,
    /* Once libmicrohttpd has reached its limit of connections, it listens again only in its next
     * run, and does not ask to be run. */
    MAX_SLEEP_MS = 500
};

typedef struct {
    const og_server *server;
    og_http_handler *handler;
    void *data;
    /* The connections that have not shown the token, oldest first. */
    OG_ARRAY(struct MHD_Connection *) unauthenticated;
} service;

static void forget_connection(service *self, const struct MHD_Connection *connection)
{
    size_t kept = 0;
    OG_EACH (each, self->unauthenticated)
        if (*each != connection)
            self->unauthenticated.items[kept++] = *each;
    self->unauthenticated.count = kept;
}

/* A new connection closes the oldest one that has not shown the token, so that idle connections
 * cannot lock the user out. */
static void note_connection(void *data, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event)
{
    (void)state;
    service *self = data;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        forget_connection(self, connection);
        return;
    }
    if (self->unauthenticated.count == MAX_STRANGERS) {
        struct MHD_Connection *oldest = self->unauthenticated.items[0];
        shutdown(MHD_get_connection_info(oldest, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                 SHUT_RDWR);
        forget_connection(self, oldest);
    }
    OG_PUSH(self->unauthenticated, connection);
}

const char *og_http_argument(const og_http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

og_http_reply og_http_refusal(og_http_status status, const char *reason)
{
    og_http_reply reply = {status, .type = "text/plain; charset=utf-8"};
    og_put_format(&reply.body, "%s\n", reason);
    return reply;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* A site whose name has been pointed at this machine (DNS rebinding) still sends that name. Any
 * port will do, since ssh -L may have another at its near end. */
static bool is_own_host(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < OG_COUNT(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *rest = host + strlen(names[i]);
        uint64_t port = 0;
        return !*rest || (*rest == ':' && og_parse_number(rest + 1, &port));
    }
    return false;
}

/* What follows the token in the URL, or NULL. The comparison takes constant time. */
static const char *after_token(const og_server *server, const char *url)
{
    const size_t length = strlen(server->token);
    if (url[0] != '/' || strlen(url + 1) < length)
        return NULL;
    unsigned differences = 0;
    for (size_t i = 0; i < length; i++)
        differences |= (unsigned char)url[1 + i] ^ (unsigned char)server->token[i];
    return differences ? NULL : url + 1 + length;
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return (length && strcmp(length, "0") != 0) ||
           header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

static og_http_reply reply_to(service *self, struct MHD_Connection *connection, const char *url,
                              const char *method)
{
    if (!is_own_host(header(connection, MHD_HTTP_HEADER_HOST)))
        return og_http_refusal(OG_HTTP_FORBIDDEN,
                               "This server answers only as 127.0.0.1 or localhost. From another "
                               "machine, reach it through ssh -L.");
    const char *rest = after_token(self->server, url);
    if (!rest || *rest != '/')
        return og_http_refusal(
            OG_HTTP_FORBIDDEN,
            "This address is incomplete, or from an earlier start of otter-graph "
            "explore. Open the whole address that it has printed last, with the "
            "slash at its end.");
    forget_connection(self, connection);
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return og_http_refusal(OG_HTTP_WRONG_METHOD, "This server takes only GET and HEAD.");
    if (has_body(connection))
        return og_http_refusal(OG_HTTP_TOO_LARGE, "This server takes no request with a body.");
    return self->handler(self->data, &(og_http_request){rest + 1, connection});
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, og_http_reply *reply)
{
    const char *const headers[][2] = {
        {MHD_HTTP_HEADER_CONTENT_TYPE, reply->type},
        {MHD_HTTP_HEADER_ALLOW, "GET, HEAD"},
        /* Neither the token nor the trace may stay on a disk, or reach another site. */
        {MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
        {"Referrer-Policy", "no-referrer"},
        {"Content-Security-Policy", "frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    };
    struct MHD_Response *response = MHD_create_response_from_buffer(
        reply->body.count, reply->body.bytes, MHD_RESPMEM_MUST_COPY);
    og_writer_finish(&reply->body);
    if (!response)
        return MHD_NO;
    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; i < OG_COUNT(headers) && result == MHD_YES; i++)
        result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* libmicrohttpd calls this as soon as it has the headers. A reply at that time makes it read no
 * body, and close the connection. */
static enum MHD_Result take_request(void *data, struct MHD_Connection *connection, const char *url,
                                    const char *method, const char *version, const char *body,
                                    size_t *body_size, // NOLINT(readability-non-const-parameter)
                                    void **state)
{
    (void)version, (void)body, (void)body_size, (void)state;
    og_http_reply reply = reply_to(data, connection, url, method);
    return send_reply(connection, &reply);
}

static int make_token(og_server *server)
{
    unsigned char random[sizeof server->token / 2];
    if (getentropy(random, sizeof random) != 0)
        return errno;
    for (size_t i = 0; i < sizeof random; i++)
        (void)snprintf(server->token + 2 * i, 3, "%02x", random[i]);
    return 0;
}

int og_server_open(og_server *server, uint16_t port)
{
    *server = (og_server){.socket = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)};
    struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (server->socket < 0 ||
        setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(server->socket, (struct sockaddr *)&address, size) != 0 ||
        listen(server->socket, SOMAXCONN) != 0 ||
        getsockname(server->socket, (struct sockaddr *)&address, &size) != 0)
        return errno;
    server->port = ntohs(address.sin_port);
    return make_token(server);
}

void og_server_close(og_server *server)
{
    if (server->socket >= 0)
        close(server->socket);
    server->socket = -1;
}

static int run_until_signal(struct MHD_Daemon *daemon, int signals)
{
    struct pollfd sources[] = {
        {signals, .events = POLLIN},
        {MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN}};
    while (!sources[0].revents) {
        if (MHD_run(daemon) != MHD_YES)
            return EIO;
        MHD_UNSIGNED_LONG_LONG ms = 0;
        if (MHD_get_timeout(daemon, &ms) != MHD_YES || ms > MAX_SLEEP_MS)
            ms = MAX_SLEEP_MS;
        if (poll(sources, OG_COUNT(sources), (int)ms) < 0 && errno != EINTR)
            return errno;
    }
    return 0;
}

int og_serve(og_server *server, const sigset_t *endings, og_http_handler *handler, void *data)
{
    const int signals = signalfd(-1, endings, 0);
    if (signals < 0)
        return errno;
    service self = {server, handler, .data = data};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, take_request, &self, MHD_OPTION_LISTEN_SOCKET, server->socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)MAX_REQUEST_BYTES, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_NOTIFY_CONNECTION, note_connection, &self, MHD_OPTION_END);
    int error = errno ? errno : EIO;
    if (daemon) {
        error = run_until_signal(daemon, signals);
        MHD_stop_daemon(daemon);
        server->socket = -1; /* libmicrohttpd has closed it */
    }
    free(self.unauthenticated.items);
    close(signals);
    return error;
}
