/* A thread's last polls of MPI, and what the wrappers of libc have seen it do since. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    OG_POLL_PLACE_COUNT = 16 /* that one loop may poll at */
};

typedef struct {
    bool is_open, has_io;
    bool has_sample; /* of the call stack; its handler sets this */
    /* Going to sleep and waking can take more CPU time than a gap may have. It is no work. */
    uint64_t cpu_in_sleeps;
} og_poll_gap;

typedef struct {
    og_poll_gap gap;
    bool was_waiting;                        /* in the gap before */
    const void *places[OG_POLL_PLACE_COUNT]; /* of the last failed polls */
    unsigned next_place;
    uint32_t site;         /* of the poll that was entered last */
    unsigned noted_places; /* a bit for each whose poll has said in this wait what it awaits */
    uint64_t entered_at, left_at, gap_start;
    uint64_t cpu, cpu_read_at;

    /* glibc's streams read and write without passing a wrapper, and only a file in /proc tells.
     * That is read around one gap now and then, whose answer stands for the next gaps. */
    bool is_io_counted, does_io;
    uint64_t io_calls, io_counted_at;
    uint64_t idle_gap; /* the length of the last gap, if only I/O could make that work; else 0 */
} og_poll_loop;
