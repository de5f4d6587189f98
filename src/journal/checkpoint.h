/* A file in the journal with the state of an unfinished archive, so that finishing can go on from
 * there after a kill.
 *
 * One function both saves and loads a thing, so the two cannot disagree. It "carries" each field:
 * into the checkpoint while that is being made, and out of it once it is loaded.
 *
 * A killed job may leave checkpoints on its user's disk, with the entries before them gone. So what
 * is carried, and in which order, is part of the journal's format. */
#pragma once

#include "base/containers/id_map.h"
#include "journal/journal.h"

/* Starts zeroed. Free `bytes.items`. */
typedef struct {
    og_bytes bytes;
    bool is_loaded;
    size_t at;
} og_checkpoint;

/* The path of a file that serves for going on, such as "checkpoint-3". The caller frees it. */
char *og_path_of_checkpoint(const og_journal *journal, const char *name);
/* These return 0 or an errno: ENOENT if there is none, and EBADMSG if it is damaged. */
int og_load_checkpoint(og_checkpoint *checkpoint, const og_journal *journal, const char *name);
int og_store_checkpoint(og_checkpoint *checkpoint, const og_journal *journal, const char *name);
void og_remove_checkpoints(const og_journal *journal);

/* Each returns its value, or else the loaded one. A number that is near `last` is short. */
uint64_t og_carry_number(og_checkpoint *checkpoint, uint64_t value, uint64_t last);
/* It is never more than the rest of a loaded checkpoint can hold. */
size_t og_carry_count(og_checkpoint *checkpoint, size_t count);
/* The text may be NULL. A loaded one is the caller's to free. */
char *og_carry_text(og_checkpoint *checkpoint, const char *text);

void og_carry_bytes(og_checkpoint *checkpoint, og_bytes *bytes);
void og_carry_id_map(og_checkpoint *checkpoint, og_id_map *map);

#define OG_CARRY(checkpoint, field)                                                                \
    ((field) = (__typeof__(field))og_carry_number(checkpoint, field, 0))

/* Carries an array's length, and points `item` at each of its items. Loaded ones start zeroed. */
#define OG_CARRY_EACH(checkpoint, item, array)                                                     \
    (array).count = og_carry_count(checkpoint, (array).count);                                     \
    if ((checkpoint)->is_loaded) {                                                                 \
        free((array).items);                                                                       \
        (array).capacity = (array).count;                                                          \
        (array).items = og_alloc((array).count, sizeof *(array).items);                            \
    }                                                                                              \
    OG_EACH (item, array)
