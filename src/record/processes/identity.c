#include "record/processes/identity.h"

#include <endian.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_CORES = 16384
};

/* The file's first line, or "". */
static void read_line(const char *path, char *line, size_t size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t count = file < 0 ? 0 : pread(file, line, size - 1, 0);
    if (file >= 0)
        close(file);
    line[count > 0 ? count : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
}

/* 0 if the kernel has no namespaces of that kind. */
static uintmax_t number_of_namespace(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* A later namespace may get the number of one that is gone, so the clock's offset is added. */
static void name_clock(og_journal_head *head, const char *boot)
{
    char offsets[64];
    read_line("/proc/self/timens_offsets", offsets, sizeof offsets);
    char *rest = NULL;
    const long long seconds = strtoll(offsets + strcspn(offsets, " "), &rest, 10);
    (void)snprintf(head->clock, sizeof head->clock, "%s/%ju%+lld.%09ld", boot,
                   number_of_namespace("/proc/self/ns/time"), seconds, strtol(rest, NULL, 10));
}

static uint64_t count_cores(void)
{
    cpu_set_t allowed[MAX_CORES / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 0;
    return (uint64_t)CPU_COUNT_S(sizeof allowed, allowed);
}

void og_describe_surroundings(og_journal_head *head)
{
    gethostname(head->host, sizeof head->host - 1);
    head->cores = htole64(count_cores());
    char boot[40];
    read_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (!*boot)
        return;
    name_clock(head, boot);
    (void)snprintf(head->pid_namespace, sizeof head->pid_namespace, "%s/%ju", boot,
                   number_of_namespace("/proc/self/ns/pid"));
}
