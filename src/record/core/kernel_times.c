#include "record/core/kernel_times.h"

#include "journal/environment.h"
#include "record/core/modules.h"

#include <fcntl.h>
#include <sys/syscall.h>

enum {
    STATE_AFTER_NAME = 1, /* the fields of /proc/self/stat */
    START_AFTER_NAME = 20,
    RUN_DELAY = 1, /* the field of schedstat */
    READS_IN_IO = 3
};

typedef char proc_text[1024];

void og_read_first_line(const char *path, char *line, size_t size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t count = file < 0 ? 0 : pread(file, line, size - 1, 0);
    if (file >= 0)
        close(file);
    line[count > 0 ? count : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
}

/* Reads a file of /proc, and returns its text after so many spaces, counted from the last bracket
 * if it has one. NULL if there is none. */
static const char *find_field(proc_text text, const char *path, int spaces)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    const ssize_t length = read(file, text, sizeof(proc_text) - 1);
    close(file);
    if (length <= 0)
        return NULL;
    text[length] = '\0';
    const char *at = strrchr(text, ')');
    if (!at)
        at = text;
    for (int i = 0; i < spaces && at; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : NULL;
}

static uint64_t read_field(const char *path, int spaces)
{
    proc_text text;
    const char *field = find_field(text, path, spaces);
    return field ? strtoull(field, NULL, 10) : 0;
}

/* The kernel's start time is coarse, and is that of the fork even after an exec. So it is used only
 * if the OpenMP runtime has loaded the recorder, which may be long after the start. */
uint64_t og_find_start_time(void)
{
    const uint64_t now = og_now();
    if (og_is_preloaded())
        return now;
    const uint64_t tick = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    const uint64_t ticks = read_field("/proc/self/stat", START_AFTER_NAME);
    struct timespec boot = {0};
    clock_gettime(CLOCK_BOOTTIME, &boot);
    const uint64_t age =
        (uint64_t)boot.tv_sec * 1000000000 + (uint64_t)boot.tv_nsec - (ticks + 1) * tick;
    return ticks && age < now ? now - age : now;
}

pid_t og_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static const char *find_field_of(proc_text text, pid_t thread, const char *file, int spaces)
{
    char path[64];
    if (thread)
        (void)snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)thread, file);
    else
        (void)snprintf(path, sizeof path, "/proc/thread-self/%s", file);
    return find_field(text, path, spaces);
}

/* The clock is named as pthread_getcpuclockid names it. */
static uint64_t cpu_time_of(pid_t thread)
{
    const unsigned of_thread = 6;
    struct timespec time = {0};
    clock_gettime((clockid_t)(~(unsigned)thread << 3 | of_thread), &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t og_cpu_time(void)
{
    return cpu_time_of(0);
}

/* These are the two other clocks of the calling thread. libc has no names for them. */
uint64_t og_kernel_time(void)
{
    const clockid_t all_ticks = -4;
    const clockid_t user_ticks = -3;
    const uint64_t all = og_read_clock(all_ticks);
    const uint64_t user = og_read_clock(user_ticks);
    return all > user ? all - user : 0;
}

bool og_read_thread_times(pid_t thread, og_thread_times *times)
{
    proc_text text;
    /* A preemption between these readings shortens the sleep that they give, and never adds one. */
    times->wall = og_now();
    times->cpu = cpu_time_of(thread);
    const char *delay = find_field_of(text, thread, "schedstat", RUN_DELAY);
    times->preempted = delay ? strtoull(delay, NULL, 10) : 0;
    return delay;
}

bool og_is_asleep(pid_t thread)
{
    proc_text text;
    const char *state = find_field_of(text, thread, "stat", STATE_AFTER_NAME);
    return state && (*state == 'S' || *state == 'D');
}

uint64_t og_count_io_calls(void)
{
    proc_text text;
    const char *reads = find_field_of(text, 0, "io", READS_IN_IO);
    const char *writes = reads ? strchr(reads, ' ') : NULL;
    return writes ? strtoull(reads, NULL, 10) + strtoull(writes, NULL, 10) : 0;
}
