/* How a journal stores the samples of a thread.
 * A killed job leaves a journal on its user's disk: add to these numbers, but change none. */
#pragma once

/* With the thread's number after it. Samples have a file of their own, since a signal may come in
 * the middle of an entry. */
#define OG_JOURNAL_SAMPLES_FILE "samples-"

/* A record is a byte for its kind, and then its fields. The byte is written last, so a zero ends
 * the file however the process has died. */
typedef enum {
    OG_SAMPLES_END,
    /* Its path and its build id, each ended by a zero. It gets the file's next number. */
    OG_SAMPLES_MODULE,
    /* Varints: the time since the last sample, the CPU nanoseconds that it stands for, how many
     * outer frames it shares with the last sample, and how many others it has. Each of those
     * follows, outermost first, as its module and the offset of its return address. */
    OG_SAMPLES_STACK,
    /* The same, of a thread that has polled in vain since its last sample. */
    OG_SAMPLES_POLLING_STACK,
    /* A varint: CPU nanoseconds in the recorder, at moments at which no stack could be read. */
    OG_SAMPLES_RECORDER
} og_sample_record;

enum {
    OG_MODULE_OF_RECORDER,
    OG_NO_MODULE,
    OG_FIRST_SAMPLED_MODULE,
    OG_MAX_SAMPLED_FRAMES = 256
};

/* The offsets of frames in no module. */
enum {
    OG_IN_GENERATED_CODE,
    OG_IN_KERNEL
};
