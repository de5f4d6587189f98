/* The notices that the recorder in each process sends to `record`. They are appended to a file in
 * that command's memory, so they need no disk space and are never stored. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* "PATH TARGET": the file's path in /proc, and what that link must lead to. */
#define OG_MAILBOX_VARIABLE "OTTER_GRAPH_MAILBOX"

typedef enum {
    /* Text: its journal's folder. Numbers: its parent, and whether that is its last folder, taken
     * over. */
    OG_NOTICE_OPENED = '+',
    OG_NOTICE_MOVED = '>',  /* text: the new name of that folder */
    OG_NOTICE_FAILED = '-', /* text: why it is not recorded */
    OG_NOTICE_LIMIT = '=',  /* the same, for want of room */
    /* The same two, from a process that is plain so far. */
    OG_NOTICE_SKIPPED = '_',
    OG_NOTICE_SKIPPED_AT_LIMIT = '~',
    OG_NOTICE_WARNS = '!', /* text: what its recording lacks */
    /* Text: a program. Numbers: the process that is to run it, or 0 if that is unknown; and whether
     * its environment lacks the recorder. */
    OG_NOTICE_RUNS = 'r',
    /* For the next image of this process. Text: a folder to take over, or "". Numbers: an
     * og_origin. */
    OG_NOTICE_EXEC = 'x',
    OG_NOTICE_EXEC_FAILED = 'f',
    /* From a parent before its fork, and from the child once it has opened its journal. */
    OG_NOTICE_FORKS = '(',
    OG_NOTICE_FORKED = ')',
    /* Numbers: the child, or 0 if it is unknown; its status; and, if it is unknown, the time before
     * it was started. */
    OG_NOTICE_REAPED = 'w',
    OG_NOTICE_KILLS = 'k' /* numbers: the process, or 0 for a group; the signal */
} og_notice_kind;

enum {
    OG_NOTICE_NUMBERS = 5
};

/* In the file: the kind, then the pid, the time and the numbers, each in decimal with a space after
 * it, and then the text and a zero byte. */
typedef struct {
    og_notice_kind kind;
    uint64_t pid, time;
    uint64_t numbers[OG_NOTICE_NUMBERS];
    const char *text;
} og_notice;

static inline uint64_t og_take_notice_number(const char **text)
{
    char *end = NULL;
    const uint64_t number = strtoull(*text, &end, 10);
    *text = end + (*end == ' ');
    return number;
}

/* The notice borrows its text from `bytes`. */
static inline og_notice og_parse_notice(const char *bytes)
{
    og_notice notice = {(og_notice_kind)*bytes, .text = bytes + (*bytes != '\0')};
    notice.pid = og_take_notice_number(&notice.text);
    notice.time = og_take_notice_number(&notice.text);
    for (int i = 0; i < OG_NOTICE_NUMBERS; i++)
        notice.numbers[i] = og_take_notice_number(&notice.text);
    return notice;
}
