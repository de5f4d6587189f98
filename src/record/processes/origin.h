/* Where and when this process began. An image of a process leaves that to its next image, in the
 * mailbox, since the environment must stay as it is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start_time; /* 0 tells the next image to start when it is loaded */
    uint64_t parent;
    /* How long the main thread had run by that start, and how long it had waited for a core. */
    uint64_t cpu_ns, preempted_ns;
    bool keeps_name; /* the folder that is handed over is named for a script */
} og_origin;

/* In a new image. Returns the folder that the last image has handed over, or "". */
const char *og_find_origin(bool is_followed);
void og_note_origin_of_fork(void);
const og_origin *og_own_origin(void);
/* The name of the program or script. */
const char *og_command_name(void);

/* Whether this image has run for so short a time that its successor may stand for it. */
bool og_has_just_started(void);
/* These are called before an exec: by an image that leaves no archive, by one that has ended its
 * own at `end_time`, and by a child that shares or lacks a journal. */
void og_hand_over(const char *folder);
void og_announce_successor(uint64_t end_time);
void og_announce_vforked_successor(void);
