/* A set of small numbers that also numbers its members from 0, so that an array for them needs no
 * gaps. Add all members, and then call og_numbered_set_finish. */
#pragma once

#include "base/memory.h"

/* For 64 numbers. */
typedef struct {
    uint64_t members;
    uint32_t earlier_members;
} og_numbered_word;

typedef struct {
    og_numbered_word *words; /* the caller frees them */
    size_t word_count;
} og_numbered_set;

/* Empty, for the numbers below `count`. */
static inline og_numbered_set og_numbered_set_new(size_t count)
{
    return (og_numbered_set){og_alloc(count / 64 + 1, sizeof(og_numbered_word)), count / 64 + 1};
}

static inline void og_numbered_set_add(const og_numbered_set *set, size_t number)
{
    set->words[number / 64].members |= (uint64_t)1 << number % 64;
}

static inline bool og_numbered_set_has(const og_numbered_set *set, size_t number)
{
    return set->words[number / 64].members >> number % 64 & 1;
}

/* Returns the count of members. */
static inline uint32_t og_numbered_set_finish(const og_numbered_set *set)
{
    uint32_t count = 0;
    for (og_numbered_word *word = set->words; word < set->words + set->word_count; word++) {
        word->earlier_members = count;
        count += (uint32_t)__builtin_popcountll(word->members);
    }
    return count;
}

/* The position of the last member that is at most `number`; OG_NONE if there is none. */
static OG_INLINE uint32_t og_position_in(const og_numbered_set *set, size_t number)
{
    const og_numbered_word *word = &set->words[number / 64];
    return word->earlier_members +
           (uint32_t)__builtin_popcountll(word->members << (63 - number % 64)) - 1;
}
