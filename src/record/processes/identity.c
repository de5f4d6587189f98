#include "record/processes/identity.h"

#include "record/core/binding.h"
#include "record/core/kernel_times.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    og_read_first_line("/proc/self/timens_offsets", offsets, sizeof offsets);
    char *rest = NULL;
    const long long seconds = strtoll(offsets + strcspn(offsets, " "), &rest, 10);
    (void)snprintf(head->clock, sizeof head->clock, "%s/%ju%+lld.%09ld", boot,
                   number_of_namespace("/proc/self/ns/time"), seconds, strtol(rest, NULL, 10));
}

void og_describe_surroundings(og_journal_head *head)
{
    gethostname(head->host, sizeof head->host - 1);
    head->cores = htole64(og_own_cores().count);
    char boot[40];
    og_read_first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (!*boot)
        return;
    name_clock(head, boot);
    (void)snprintf(head->pid_namespace, sizeof head->pid_namespace, "%s/%ju", boot,
                   number_of_namespace("/proc/self/ns/pid"));
}
