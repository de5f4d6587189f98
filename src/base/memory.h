/* Allocation that never returns NULL, and growing arrays. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define OG_MUST_CHECK __attribute__((warn_unused_result))
#define OG_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define OG_NEVER_NULL __attribute__((returns_nonnull))
/* For the few functions that run for every event or node. */
#define OG_INLINE inline __attribute__((always_inline))
#define OG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define OG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define OG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The index that means "no entry". */
#define OG_NONE UINT32_MAX

/* Sets what happens when memory runs out. The handler must not return; the default aborts. */
void og_on_out_of_memory(void (*handler)(void));
_Noreturn void og_out_of_memory(void);
/* Call it after another library's call has failed. If errno says that memory ran out, it does not
 * return, so that the failure is not taken for a damaged or missing file. */
void og_check_for_lack_of_memory(void);

/* Tunes malloc for a few large arrays. Call it before any thread starts. */
void og_tune_allocator(void);
/* Gives freed memory back to the system, so that it does not add to a later stage's peak. */
void og_return_memory(void);

/* Zeroed memory. Everything from this header is released with free(). */
OG_NEVER_NULL void *og_alloc(size_t count, size_t size);
OG_NEVER_NULL void *og_resize(void *items, size_t count, size_t size);
/* `count` numbers, each OG_NONE. */
OG_NEVER_NULL uint32_t *og_alloc_none(size_t count);
OG_NEVER_NULL char *og_copy(const char *text);
OG_NEVER_NULL OG_PRINTF(1, 2) char *og_format(const char *format, ...);
OG_NEVER_NULL OG_PRINTF(1, 0) char *og_vformat(const char *format, va_list arguments);

/* Frees each of several pointers. */
#define OG_FREE(...) og_free_each((void *[]){__VA_ARGS__}, OG_COUNT(((void *[]){__VA_ARGS__})))
void og_free_each(void *const *pointers, size_t count);

/* Makes room for `wanted` items, in amortised constant time. */
OG_NEVER_NULL void *og_grow(void *items, size_t *capacity, size_t wanted, size_t size);
/* qsort that accepts an array which was never allocated. */
void og_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define OG_REVERSE(items, count)                                                                   \
    for (size_t front = 0, back = (count); front + 1 < back; front++, back--) {                    \
        const __typeof__(*(items)) swapped = (items)[front];                                       \
        (items)[front] = (items)[back - 1];                                                        \
        (items)[back - 1] = swapped;                                                               \
    }

/* An array that starts zeroed. A push may move the items, and so outdates pointers to them. */
#define OG_ARRAY(type)                                                                             \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

#define OG_PUSH(array, ...)                                                                        \
    do {                                                                                           \
        if (!(array).items || (array).count == (array).capacity)                                   \
            (array).items = og_grow((array).items, &(array).capacity, (array).count + 1,           \
                                    sizeof(__typeof__(*(array).items)));                           \
        (array).items[(array).count] = (__VA_ARGS__);                                              \
        (array).count++;                                                                           \
    } while (0)

#define OG_LAST(array) ((array).items[(array).count - 1])
#define OG_SORT(array, compare)                                                                    \
    og_sort((array).items, (array).count, sizeof(__typeof__(*(array).items)), compare)

/* Defines a comparator of `type` by several keys, of which the first that differs decides:
 *
 *     OG_COMPARATOR(compare_rows, row, OG_DESCENDING(work_ns), OG_ASCENDING(index))
 *
 * A key may also be any expression that compares the items `a` and `b`. */
#define OG_COMPARATOR(name, type, ...)                                                             \
    static int name(const void *left, const void *right)                                           \
    {                                                                                              \
        const type *a = left;                                                                      \
        const type *b = right;                                                                     \
        const int outcomes[] = {__VA_ARGS__};                                                      \
        for (size_t i = 0; i < OG_COUNT(outcomes); i++)                                            \
            if (outcomes[i])                                                                       \
                return outcomes[i];                                                                \
        return 0;                                                                                  \
    }
#define OG_ASCENDING(field) OG_COMPARE(a->field, b->field)
#define OG_DESCENDING(field) OG_COMPARE(b->field, a->field)

/* The first `index` from `first` up to `end` for which `is_before` is false, or else `end`. The
 * condition must be true for a leading part of the range, and false for the rest. */
#define OG_BINARY_SEARCH(index, first, end, is_before)                                             \
    ({                                                                                             \
        size_t search_low = (first);                                                               \
        for (size_t search_high = (end); search_low < search_high;) {                              \
            const size_t(index) = search_low + (search_high - search_low) / 2;                     \
            if (is_before)                                                                         \
                search_low = (index) + 1;                                                          \
            else                                                                                   \
                search_high = (index);                                                             \
        }                                                                                          \
        search_low;                                                                                \
    })

/* Points `item` at each item in turn. The array must not grow meanwhile. */
#define OG_EACH(item, array)                                                                       \
    for (__typeof__ (&*(array).items)(item) = (array).items;                                       \
         (item) && (item) < (array).items + (array).count; (item)++)

static inline uint64_t og_saturating_add(uint64_t a, uint64_t b)
{
    return a + OG_MIN(b, UINT64_MAX - a);
}

/* a - b, or 0 if b is greater. */
static inline uint64_t og_saturating_sub(uint64_t a, uint64_t b)
{
    return a - OG_MIN(a, b);
}

/* From `first` up to, but not including, `end`. */
typedef struct {
    uint32_t first, end;
} og_range;

typedef OG_ARRAY(uint32_t) og_indices;
/* Owns its strings. */
typedef OG_ARRAY(char *) og_strings;

OG_PRINTF(2, 3) void og_strings_add(og_strings *strings, const char *format, ...);
void og_strings_sort(og_strings *strings);
void og_strings_free(og_strings *strings);
