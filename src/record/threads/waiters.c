#include "record/threads/waiters.h"

#include "record/core/own_memory.h"

#define WAITERS ((1ULL << OG_WAITER_BITS) - 1)
#define COUNTS ((1ULL << OG_TAG_SHIFT) - 1)
#define CREDIT (COUNTS - WAITERS)

og_waiter_bucket *_Atomic og_waiter_buckets;

/* NULL if memory has run out. */
static og_waiter_bucket *make_bucket_of(uint64_t object)
{
    const size_t bytes = sizeof(og_waiter_bucket) << OG_WAITER_BUCKET_BITS;
    if (!og_waiter_buckets) {
        og_waiter_bucket *none = NULL;
        og_waiter_bucket *made = og_own_alloc(bytes);
        if (!atomic_compare_exchange_strong(&og_waiter_buckets, &none, made))
            og_own_free(made, bytes);
    }
    return og_bucket_of_object(object);
}

/* The object's own way, or else the one without waiters that has the least credit. -1 if all have
 * waiters. `word` gets what the way holds. */
static int choose_way(const og_waiter_bucket *bucket, uint64_t tag, uint64_t *word)
{
    int chosen = -1;
    for (int way = 0; way < OG_WAITER_WAYS; way++) {
        const uint64_t each = bucket->slots[way];
        const bool is_own = (each & ~COUNTS) == tag;
        if (is_own || (!(each & WAITERS) && (chosen < 0 || (each & CREDIT) < (*word & CREDIT)))) {
            chosen = way;
            *word = each;
        }
        if (is_own)
            break;
    }
    return chosen;
}

og_waiter_slot *og_add_waiter(uint64_t object)
{
    og_waiter_bucket *bucket = make_bucket_of(object);
    const uint64_t tag = og_tag_of_object(object);
    uint64_t word = 0;
    for (int way = 0; bucket && (way = choose_way(bucket, tag, &word)) >= 0;)
        if (atomic_compare_exchange_strong(&bucket->slots[way], &word,
                                           ((word & ~COUNTS) == tag ? word : tag) + 1))
            return &bucket->slots[way];
    if (!bucket)
        return NULL;
    bucket->overflow++;
    return &bucket->overflow;
}

void og_remove_waiter(og_waiter_slot *slot)
{
    if (slot)
        --*slot;
}

bool og_has_waiters(uint64_t object)
{
    return og_counts_of_object(object) & WAITERS;
}

void og_note_contention(uint64_t lock, uint64_t time)
{
    og_waiter_bucket *bucket = make_bucket_of(lock);
    const uint64_t tag = og_tag_of_object(lock);
    uint64_t word = 0;
    for (int way = 0; bucket && (way = choose_way(bucket, tag, &word)) >= 0;) {
        const uint64_t own = (word & ~COUNTS) == tag ? word : tag;
        if (own == tag)
            bucket->arrivals[way] = time;
        if (word == (own | CREDIT) ||
            atomic_compare_exchange_strong(&bucket->slots[way], &word, own | CREDIT))
            return;
    }
}

/* -1 if the object has none. */
static int find_way(const og_waiter_bucket *bucket, uint64_t object, uint64_t *word)
{
    const int way = bucket ? choose_way(bucket, og_tag_of_object(object), word) : -1;
    return (*word & ~COUNTS) == og_tag_of_object(object) ? way : -1;
}

uint64_t og_contended_since(uint64_t lock)
{
    const og_waiter_bucket *bucket = og_bucket_of_object(lock);
    uint64_t word = 0;
    const int way = find_way(bucket, lock, &word);
    return way >= 0 && word & CREDIT ? bucket->arrivals[way] : 0;
}

void og_note_quiet_acquisition(uint64_t lock)
{
    og_waiter_bucket *bucket = og_bucket_of_object(lock);
    uint64_t word = 0;
    const int way = find_way(bucket, lock, &word);
    if (way >= 0 && word & CREDIT)
        atomic_compare_exchange_strong(&bucket->slots[way], &word, word - (WAITERS + 1));
}

void og_forget_waiters(void)
{
    og_waiter_buckets = NULL;
}
