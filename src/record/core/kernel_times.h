/* Times of this process that only the kernel knows, and its files that tell such things. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* When this program began, on the clock of og_now. */
uint64_t og_find_start_time(void);

typedef struct {
    uint64_t wall, cpu;
    uint64_t preempted; /* ready to run, and without a core */
} og_thread_times;

/* The times so far of a thread of this process, or with 0 of the calling one. False if the kernel
 * does not tell them. */
bool og_read_thread_times(pid_t thread, og_thread_times *times);
/* Whether a thread of this process is blocked in the kernel. */
bool og_is_asleep(pid_t thread);
/* The CPU time of the calling thread. */
uint64_t og_cpu_time(void);
/* The part of that in the kernel, as its ticks have counted it. */
uint64_t og_kernel_time(void);
pid_t og_thread_id(void);
/* How often the calling thread has read or written a file so far; 0 if the kernel does not tell. */
uint64_t og_count_io_calls(void);
/* The first line of one of the kernel's files, or "". */
void og_read_first_line(const char *path, char *line, size_t size);
