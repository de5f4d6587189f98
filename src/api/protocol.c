#include "api/protocol.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(OG_DESCRIPTOR_COUNT * sizeof(int))];
} descriptor_message;

int og_send_request(int socket, const og_request *request)
{
    descriptor_message passed = {.bytes = {0}};
    size_t size = 0;
    for (size_t i = 0; i < OG_DESCRIPTOR_COUNT; i++) {
        if (request->descriptors[i] >= 0) {
            memcpy(CMSG_DATA(&passed.header) + size, &request->descriptors[i], sizeof(int));
            size += sizeof(int);
        }
    }
    passed.header.cmsg_len = CMSG_LEN(size);
    passed.header.cmsg_level = SOL_SOCKET;
    passed.header.cmsg_type = SCM_RIGHTS;
    const struct msghdr message = {.msg_iov = &(struct iovec){(void *)request, sizeof *request},
                                   .msg_iovlen = 1,
                                   .msg_control = &passed,
                                   .msg_controllen = CMSG_SPACE(size)};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) < 0 ? errno : 0;
}

bool og_receive_request(int socket, og_request *request)
{
    descriptor_message passed = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){request, sizeof *request},
                             .msg_iovlen = 1,
                             .msg_control = &passed,
                             .msg_controllen = sizeof passed};
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, 0)) != sizeof *request ||
        message.msg_flags & (MSG_TRUNC | MSG_CTRUNC))
        return false;
    for (size_t i = 0, next = 0; i < OG_DESCRIPTOR_COUNT; i++)
        if (request->descriptors[i] >= 0)
            memcpy(&request->descriptors[i], CMSG_DATA(&passed.header) + next++ * sizeof(int),
                   sizeof(int));
    return true;
}

static void send_bytes(int socket, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t sent = TEMP_FAILURE_RETRY(
            send(socket, (const char *)bytes + done, count - done, MSG_NOSIGNAL));
        if (sent < 0) {
            shutdown(socket, SHUT_WR);
            return;
        }
        done += (size_t)sent;
    }
}

void og_send_list(int socket, const char *const *list)
{
    uint64_t count = 0;
    while (list && list[count])
        count++;
    send_bytes(socket, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t length = strlen(list[i]);
        send_bytes(socket, &length, sizeof length);
        send_bytes(socket, list[i], length);
    }
}

void og_start_receiving(og_receiver *in, int socket, int end_socket)
{
    in->socket = socket;
    in->end_socket = end_socket;
    in->has_failed = false;
    in->next = in->count = 0;
}

/* The end of the data is not enough to wait for: a process that the caller or the worker has forked
 * may keep the other end of the socket open. */
static void refill(og_receiver *in)
{
    struct pollfd sockets[] = {{in->socket, POLLIN, 0}, {in->end_socket, POLLIN, 0}};
    TEMP_FAILURE_RETRY(poll(sockets, OG_COUNT(sockets), -1));
    const ssize_t got = recv(in->socket, in->bytes, sizeof in->bytes, MSG_DONTWAIT);
    in->has_failed = got <= 0;
    in->next = 0;
    in->count = (size_t)OG_MAX(got, 0);
}

static bool receive_bytes(og_receiver *in, void *bytes, size_t count)
{
    for (size_t done = 0; done < count && !in->has_failed;) {
        if (in->next == in->count)
            refill(in);
        const size_t taken = OG_MIN(count - done, in->count - in->next);
        memcpy((char *)bytes + done, in->bytes + in->next, taken);
        in->next += taken;
        done += taken;
    }
    return !in->has_failed;
}

uint64_t og_receive_number(og_receiver *in)
{
    uint64_t number = 0;
    return receive_bytes(in, &number, sizeof number) ? number : 0;
}

char *og_receive_text(og_receiver *in)
{
    const uint64_t length = og_receive_number(in);
    char *text = in->has_failed ? NULL : og_check_allocation(in, malloc(length + 1));
    if (!text || !receive_bytes(in, text, length)) {
        free(text);
        return NULL;
    }
    text[length] = '\0';
    return text;
}

void *og_check_allocation(og_receiver *in, void *block)
{
    if (!block)
        in->has_failed = true;
    return block;
}
