/* Starts and ends the helper process. */
#include "api/call.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct og_connection {
    int socket;
    ino_t inode; /* of the socket */
    pid_t helper;
    /* Who started the helper. A child that the caller forks may use its parent's traces, but must
     * not end them. */
    pid_t owner;
    uid_t user;
    gid_t group;
    _Atomic bool is_dead;
    size_t references;
};

/* It guards `newest` and all counts of references, since a trace is closed outside a turn. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static og_connection *newest;

static char library_folder[PATH_MAX];

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The loader's path to the library may be relative, so it is resolved before any chdir. */
__attribute__((constructor)) static void set_up(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
    Dl_info library;
    if (dladdr(library_folder, &library) && realpath(library.dli_fname, library_folder))
        *strrchr(library_folder, '/') = '\0';
}

/* A daemon closes all descriptors, and may then open a file of its own with the same number. */
static bool has_socket(const og_connection *self)
{
    struct stat status;
    return fstat(self->socket, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == self->inode;
}

static bool is_alive(const og_connection *self)
{
    return !self->is_dead && has_socket(self) &&
           poll(&(struct pollfd){.fd = self->socket}, 1, 0) != 1;
}

/* Keeps a descriptor off the standard streams, which the caller may have closed and may reopen. */
static int move_up(int descriptor)
{
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, OG_CONTROL_DESCRIPTOR + 1);
    close(descriptor);
    return moved;
}

/* The helper lies beside the library in a build folder, and in a folder there once installed. */
static int spawn_helper(pid_t *helper, int socket)
{
    char path[PATH_MAX + 64];
    (void)snprintf(path, sizeof path, "%s/otter-graph/" OG_HELPER_NAME, library_folder);
    if (access(path, F_OK) != 0)
        (void)snprintf(path, sizeof path, "%s/" OG_HELPER_NAME, library_folder);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, OG_CONTROL_DESCRIPTOR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    /* In a session of its own it gets no Ctrl+C, which the caller may handle and survive. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    if (!error)
        error = posix_spawn(helper, path, &actions, &attributes, (char *[]){path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Returns 0 or an errno. */
static int await_greeting(int socket)
{
    char greeting[sizeof OG_HELPER_GREETING + 1] = "";
    if (TEMP_FAILURE_RETRY(recv(socket, greeting, sizeof greeting - 1, 0)) > 0)
        return strcmp(greeting, OG_HELPER_GREETING) == 0 ? 0 : EPROTO;
    /* The loader has failed, and does not say whether for a missing library or for memory. */
    return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA) ? ENOMEM : ELIBACC;
}

/* Returns 0 or an errno. Stop it either way. */
static int start(og_connection *self)
{
    *self = (og_connection){-1, .owner = getpid(), geteuid(), getegid(), .references = 1};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    self->socket = move_up(ends[0]);
    const int other_end = move_up(ends[1]);
    struct stat status = {0};
    int error = fstat(self->socket, &status) == 0 && other_end >= 0 ? 0 : EMFILE;
    self->inode = status.st_ino;
    if (!error)
        error = spawn_helper(&self->helper, other_end);
    if (other_end >= 0)
        close(other_end);
    return error ? error : await_greeting(self->socket);
}

static void stop(og_connection *self)
{
    const bool is_owner = self->owner == getpid();
    if (has_socket(self)) {
        /* Closing would not be enough if the caller has forked. */
        if (is_owner)
            shutdown(self->socket, SHUT_RDWR);
        close(self->socket);
    }
    if (is_owner && self->helper > 0)
        TEMP_FAILURE_RETRY(waitpid(self->helper, NULL, 0));
    free(self);
}

otter_graph_status og_connect(og_connection **connection)
{
    pthread_mutex_lock(&lock);
    const bool is_shared = newest && newest->owner == getpid() && newest->user == geteuid() &&
                           newest->group == getegid() && is_alive(newest);
    *connection = is_shared ? newest : NULL;
    if (is_shared)
        newest->references++;
    pthread_mutex_unlock(&lock);
    if (is_shared)
        return OTTER_GRAPH_OK;

    og_connection *started = malloc(sizeof *started);
    if (!started)
        return og_report_errno(ENOMEM);
    const int error = start(started);
    if (error) {
        stop(started);
        return og_report_errno(error);
    }
    pthread_mutex_lock(&lock);
    *connection = newest = started;
    pthread_mutex_unlock(&lock);
    return OTTER_GRAPH_OK;
}

void og_disconnect(og_connection *connection, uint64_t trace_id)
{
    if (!connection)
        return;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (connection->owner == getpid()) {
        og_request request;
        og_init_request(&request, OG_CALL_CLOSE);
        request.trace_id = trace_id;
        (void)!og_submit(connection, &request);
    }
    pthread_mutex_lock(&lock);
    const bool is_last = --connection->references == 0;
    if (is_last && newest == connection)
        newest = NULL;
    pthread_mutex_unlock(&lock);
    if (is_last)
        stop(connection);
    pthread_setcancelstate(cancel_state, NULL);
}

int og_submit(og_connection *connection, const og_request *request)
{
    const int error = is_alive(connection) ? og_send_request(connection->socket, request) : EPIPE;
    return error == ECONNRESET ? EPIPE : error;
}

void og_mark_as_dead(og_connection *connection)
{
    connection->is_dead = true;
}
