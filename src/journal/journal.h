/* Reads a journal, which may be cut anywhere, damaged, or still growing. */
#pragma once

#include "base/containers/varint.h"
#include "journal/head.h"

enum {
    OG_MAX_JOURNAL_READERS = 64 /* threads, each with a few megabytes of buffers */
};

/* The strings of modules and sites belong to the journal. */
typedef struct {
    const char *path, *build_id;
    og_module_extent extent;
} og_journal_module;

typedef struct {
    uint32_t caller, module;
    uint64_t return_address;
} og_journal_frame;

typedef struct {
    og_site_kind kind;
    const char *entry_point, *source, *labels;
    uint32_t module, stack;
    uint32_t region; /* the earlier site of the parallel region around it, plus one; or 0 */
    uint64_t body, return_address, within;
} og_journal_site;

typedef struct {
    char *folder;
    og_journal_head head; /* in this machine's byte order */
    uint32_t thread_count;
    uint64_t thread_bytes; /* in all their files */
    uint64_t largest_thread_bytes;
    bool lacks_thread;
    char *damage;         /* the first sign that it is an incomplete copy, in words; or NULL */
    bool is_file_missing; /* the damage is a missing file */
    OG_ARRAY(og_journal_site) sites;
    /* The first of each is blank, and stands for none. */
    OG_ARRAY(og_journal_module) modules;
    OG_ARRAY(og_journal_frame) frames;
    char *site_text;
    bool lacks_extents;
} og_journal;

/* These return 0 or an errno: EBADMSG for damage, and ENOTSUP for a later version. Free the journal
 * either way. Opening reads the sites as far as it can. Read them again after the entries, since a
 * running process adds each before its first use. */
int og_open_journal(og_journal *journal, const char *folder);
int og_read_sites(og_journal *journal);
/* Opens a file of the journal. Returns -1 and sets `error`, unless the file is merely absent. */
int og_open_journal_part(const og_journal *journal, const char *name, uint64_t *size, int *error);
OG_PRINTF(3, 4) void og_note_damage(og_journal *journal, bool is_missing, const char *format, ...);
void og_journal_free(og_journal *journal);

typedef struct {
    og_entry_kind kind;
    uint64_t time;
    uint64_t fields[OG_MAX_ENTRY_FIELDS];
    bool is_outside; /* it is from a pause, and has the time of a window's edge */
} og_entry;

typedef struct {
    int file, error;
    uint8_t *buffer;
    const uint8_t *at, *end;
    uint64_t offset; /* of the buffer */
    uint64_t size;   /* of the file, when it was opened */
    uint64_t time, max_time;
} og_entry_reader;

/* Reads one thread's entries up to `max_time`. */
og_entry_reader og_read_entries(const og_journal *journal, uint32_t thread, uint64_t max_time);
/* Call this after the last entry. False if the rest of the file shows that it was cut short, or has
 * a hole. */
bool og_ends_properly(const og_journal *journal, og_entry_reader *in, bool may_grow);
/* Returns 0 or an errno. */
int og_close_entries(og_entry_reader *in);
static inline uint64_t og_offset_of_next_entry(const og_entry_reader *in)
{
    return in->offset + (uint64_t)(in->at - in->buffer);
}

/* For og_next_entry. */
bool og_refill_entries(og_entry_reader *in);

/* Most fields take one byte. With a branch for that, the next need not wait for its length. */
static OG_INLINE uint64_t og_take_field(const uint8_t **at)
{
    return **at & 7 ? og_take_varint(at) : *(*at)++ >> 3U;
}

/* False after the last. */
static OG_INLINE bool og_next_entry(og_entry_reader *in, og_entry *entry)
{
    if ((in->end - in->at < OG_MAX_ENTRY_BYTES || !*in->at || *in->at >= OG_ENTRY_KIND_COUNT) &&
        !og_refill_entries(in))
        return false;
    const uint8_t *at = in->at;
    entry->kind = *at++;
    const uint64_t passed = og_take_varint(&at);
    if (passed > in->max_time - in->time)
        return false;
    entry->time = in->time += passed;
    for (unsigned i = 0; i < og_entry_field_counts[entry->kind]; i++)
        entry->fields[i] = og_take_field(&at);
    in->at = at;
    return true;
}
