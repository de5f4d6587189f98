/* Reads a journal's samples, whose files may be cut anywhere, damaged, or still growing. */
#pragma once

#include "journal/call_tree.h"
#include "journal/sample_fields.h"

/* What all threads have sampled. */
typedef struct {
    og_call_tree tree;
    uint64_t count, cpu_ns;
    uint64_t recorder_ns, busiest_recorder_ns; /* of all threads, and of the one with the most */
    og_indices fork_contexts;                  /* by site */
    og_id_map sampled_moments;
    og_id_map module_numbers; /* in the journal */
    og_strings module_texts;
} og_journal_samples;

typedef struct {
    const og_journal_samples *all;
    int file;
    uint8_t *buffer;
    const uint8_t *at, *end;
    uint64_t offset; /* of the buffer */
    og_indices modules;
    size_t depth;
    og_stack_frame stack[OG_MAX_SAMPLED_FRAMES];

    /* The present sample, if there is one. */
    bool has_sample, is_in_openmp;
    uint64_t time, cpu_ns;
    uint32_t context;
} og_sample_cursor;

/* Builds the call tree of the samples up to `end_time`, and adds their modules to the journal. */
void og_survey_samples(og_journal_samples *samples, og_journal *journal, uint64_t end_time);
/* The stack at which a team is forked. OG_NONE if it is unknown, or if no sample lies between the
 * two times. The journal must have samples. */
uint32_t og_context_of_fork(const og_journal_samples *samples, uint32_t site, uint64_t fork_time,
                            uint64_t join_time);
void og_journal_samples_free(og_journal_samples *samples);

/* These go to a thread's first and next sample that has a context. */
void og_open_samples(og_sample_cursor *in, const og_journal_samples *samples, uint32_t thread);
void og_next_sample(og_sample_cursor *in);
void og_close_samples(og_sample_cursor *in);
