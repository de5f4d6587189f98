#include "record/core/notices.h"

#include "record/core/own_stack.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    MAX_NOTICE_BYTES = PATH_MAX + 512,
    RECENT_BYTES = 64 * 1024
};

static struct stat first_standard_error;
static char address[256]; /* of the mailbox */

bool og_may_grow_to(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

void og_prepare_notices(void)
{
    fstat(STDERR_FILENO, &first_standard_error);
    (void)snprintf(address, sizeof address, "%s", og_variable(OG_MAILBOX_VARIABLE));
}

/* On another node the same path is some other process's file. */
static int open_mailbox(void)
{
    char path[sizeof address];
    char target[sizeof address] = "";
    memcpy(path, address, sizeof path);
    char *space = strchr(path, ' ');
    if (!space)
        return -1;
    *space = '\0';
    if (readlink(path, target, sizeof target - 1) < 0 || strcmp(target, space + 1) != 0)
        return -1;
    return open(path, O_RDWR | O_APPEND | O_CLOEXEC);
}

bool og_has_mailbox(void)
{
    const int mailbox = open_mailbox();
    return mailbox >= 0 && close(mailbox) == 0;
}

uint64_t og_pid_of_record(void)
{
    return strtoull(address + strcspn(address, "0123456789"), NULL, 10);
}

/* NULL unless the variable has that name. */
static const char *value_of(const char *variable, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(variable, name, length) == 0 && variable[length] == '=' ? variable + length + 1
                                                                           : NULL;
}

bool og_leads_to_mailbox(char *const *environment)
{
    bool has_address = false;
    bool has_recorder = false;
    for (; environment && *environment; environment++) {
        const char *told = value_of(*environment, OG_MAILBOX_VARIABLE);
        const char *preloaded = value_of(*environment, "LD_PRELOAD");
        has_address |= told && strcmp(told, address) == 0;
        has_recorder |= preloaded && strstr(preloaded, OG_RECORDER_FILE);
    }
    return has_address && has_recorder;
}

static bool append(int file, const char *bytes, size_t count)
{
    struct stat status;
    if (fstat(file, &status) != 0 ||
        (S_ISREG(status.st_mode) && !og_may_grow_to((uint64_t)status.st_size + count)))
        return false;
    return write(file, bytes, count) == (ssize_t)count;
}

bool og_send(const og_notice *notice)
{
    const int mailbox = open_mailbox();
    if (mailbox < 0)
        return false;
    char bytes[MAX_NOTICE_BYTES];
    const uint64_t *numbers = notice->numbers;
    (void)snprintf(
        bytes, sizeof bytes,
        "%c%d %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s",
        notice->kind, (int)getpid(), notice->time ? notice->time : og_now(), numbers[0], numbers[1],
        numbers[2], numbers[3], numbers[4], notice->text ? notice->text : "");
    const bool is_sent = append(mailbox, bytes, strlen(bytes) + 1);
    close(mailbox);
    return is_sent;
}

bool og_send_notice(og_notice_kind kind, const char *text)
{
    return og_send(&(og_notice){kind, .text = text});
}

static void post(void *notice)
{
    og_send(notice);
}

void og_post(og_notice notice)
{
    og_on_own_stack(post, &notice);
}

static bool is_about(const char *notice, uint64_t pid)
{
    if (*notice == OG_NOTICE_RUNS)
        return og_parse_notice(notice).numbers[0] == pid;
    return strtoull(notice + 1, NULL, 10) == pid;
}

/* Looks among the whole notices in the file's last `count` bytes. */
static const char *find_own_notice(int mailbox, char *tail, size_t count)
{
    const off_t size = lseek(mailbox, 0, SEEK_END);
    const off_t start = size > (off_t)count ? size - (off_t)count : 0;
    const ssize_t length = pread(mailbox, tail, count, start);
    const uint64_t pid = (uint64_t)getpid();
    const char *end = length > 0 ? memrchr(tail, '\0', (size_t)length) : NULL;
    while (end) {
        end = memrchr(tail, '\0', (size_t)(end - tail));
        const char *notice = end ? end + 1 : tail;
        if ((end || !start) && *notice && is_about(notice, pid))
            return notice;
    }
    return NULL;
}

/* The usual notice is among the very last, so a page is tried first. */
bool og_find_last_notice(og_notice *notice)
{
    static char kept[MAX_NOTICE_BYTES];
    char tail[RECENT_BYTES];
    const int mailbox = open_mailbox();
    if (mailbox < 0)
        return false;
    const char *found = find_own_notice(mailbox, tail, MAX_NOTICE_BYTES);
    if (!found)
        found = find_own_notice(mailbox, tail, sizeof tail);
    close(mailbox);
    if (!found)
        return false;
    (void)snprintf(kept, sizeof kept, "%s", found);
    *notice = og_parse_notice(kept);
    return true;
}

typedef struct {
    og_notice_kind kind;
    const char *format;
    va_list arguments;
} message;

static void deliver(void *data)
{
    message *self = data;
    char text[MAX_NOTICE_BYTES];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): og_tell_user has started it */
    (void)vsnprintf(text, sizeof text, self->format, self->arguments);
#pragma GCC diagnostic pop
    struct stat status;
    if (og_send_notice(self->kind, text) || fstat(STDERR_FILENO, &status) != 0 ||
        status.st_dev != first_standard_error.st_dev ||
        status.st_ino != first_standard_error.st_ino)
        return;
    char line[sizeof text + sizeof "otter-graph: \n"];
    (void)snprintf(line, sizeof line, "otter-graph: %s\n", text);
    append(STDERR_FILENO, line, strlen(line));
}

void og_tell_user(og_notice_kind kind, const char *format, ...)
{
    message told = {kind, .format = format};
    va_start(told.arguments, format);
    og_on_own_stack(deliver, &told);
    va_end(told.arguments);
}
