#include "record/core/notices.h"

#include "record/core/own_stack.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    MAX_NOTICE_BYTES = PATH_MAX + 512
};

static struct stat first_standard_error;

bool og_may_grow_to(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

/* On another node the same path is some other process's file. */
static int open_mailbox(void)
{
    char path[256];
    char target[sizeof path] = "";
    (void)snprintf(path, sizeof path, "%s", og_variable(OG_MAILBOX_VARIABLE));
    char *space = strchr(path, ' ');
    if (!space)
        return -1;
    *space = '\0';
    if (readlink(path, target, sizeof target - 1) < 0 || strcmp(target, space + 1) != 0)
        return -1;
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

bool og_has_mailbox(void)
{
    const int mailbox = open_mailbox();
    return mailbox >= 0 && close(mailbox) == 0;
}

static bool append(int file, const char *bytes, size_t count)
{
    struct stat status;
    if (fstat(file, &status) != 0 ||
        (S_ISREG(status.st_mode) && !og_may_grow_to((uint64_t)status.st_size + count)))
        return false;
    return write(file, bytes, count) == (ssize_t)count;
}

bool og_send_notice(char kind, const char *text)
{
    const int mailbox = open_mailbox();
    if (mailbox < 0)
        return false;
    char notice[MAX_NOTICE_BYTES + 1];
    (void)snprintf(notice, sizeof notice, "%c%s", kind, text);
    const bool is_sent = append(mailbox, notice, strlen(notice) + 1);
    close(mailbox);
    return is_sent;
}

void og_note_standard_error(void)
{
    fstat(STDERR_FILENO, &first_standard_error);
}

typedef struct {
    char kind;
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

void og_tell_user(char kind, const char *format, ...)
{
    message told = {kind, .format = format};
    va_start(told.arguments, format);
    og_on_own_stack(deliver, &told);
    va_end(told.arguments);
}
