/* libgomp's worksharing loops and sections, with their ordered and doacross waits. gcc makes no
 * call for a plain static loop, so such loops are not seen. */
#include "record/openmp/gomp.h"
#include "record/openmp/schedules.h"

enum {
    MAX_DIMENSIONS = 128 /* C allows 127 nested blocks */
};

/* The most dimensions of any doacross loop so far. */
static atomic_uint max_dimensions;

/* The first `bounds` arguments state the iterations. */
static og_word begin(const og_wrapped_call *in, const og_word *words, size_t bounds,
                     uint64_t iterations)
{
    og_schedule schedule = {0};
    if (in->call.kind == OG_SITE_LOOP)
        schedule = og_schedule_of_gcc(in, words + bounds);
    og_begin_loop(in->thread, og_number_construct(in->thread, in->call), iterations, schedule);
    return og_forward(in, words);
}

static og_word signed_loop(const og_wrapped_call *in, const og_word *words)
{
    return begin(in, words, 3,
                 og_count_iterations(true, (long)words[2] > 0, words[0], words[1], words[2]));
}

static og_word unsigned_loop(const og_wrapped_call *in, const og_word *words)
{
    return begin(in, words, 4,
                 og_count_iterations(false, (uint8_t)words[0], words[1], words[2], words[3]));
}

static og_word sections(const og_wrapped_call *in, const og_word *words)
{
    return begin(in, words, 1, (unsigned)words[0]);
}

static og_word end(const og_wrapped_call *in, const og_word *words)
{
    og_end_loop(in->thread);
    return og_forward(in, words);
}

static og_word doacross_loop(const og_wrapped_call *in, const og_word *words)
{
    const unsigned dimensions = (unsigned)words[0];
    unsigned max = max_dimensions;
    while (max < dimensions && !atomic_compare_exchange_weak(&max_dimensions, &max, dimensions)) {
    }
    if (!in->thread)
        return og_forward(in, words);
    return begin(in, words, 2, *(const uint64_t *)words[1]);
}

/* In an ordered loop, a thread may wait for its turn before it gets its next iterations. */
static og_word wait_for_turn(const og_wrapped_call *in, const og_word *words)
{
    og_wait_for_lock(in->thread, og_number_construct(in->thread, in->call),
                     og_ordered_lock(in->thread));
    const og_word result = og_forward(in, words);
    og_leave(in->thread, og_event_time(), false);
    return result;
}

#define WRAP_LOOP(schedule)                                                                        \
    OG_WRAP_WORDS(GOMP_loop_##schedule, OG_FROM_GCC, OG_SITE_LOOP, signed_loop)                    \
    OG_WRAP_WORDS(GOMP_loop_ull_##schedule, OG_FROM_GCC, OG_SITE_LOOP, unsigned_loop)

/* A doacross loop's dimensions are needed even when nothing is recorded. */
#define WRAP_DOACROSS_AS(name)                                                                     \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_GCC, OG_SITE_LOOP);                                                  \
        return doacross_loop(&in, OG_WORDS);                                                       \
    }

#define WRAP_DOACROSS(schedule)                                                                    \
    WRAP_DOACROSS_AS(GOMP_loop_doacross_##schedule)                                                \
    WRAP_DOACROSS_AS(GOMP_loop_ull_doacross_##schedule)

#define WRAP_ORDERED_NEXT(schedule)                                                                \
    OG_WRAP_WORDS(GOMP_loop_ordered_##schedule##_next, OG_FROM_GCC, OG_SITE_ORDERED,               \
                  wait_for_turn)                                                                   \
    OG_WRAP_WORDS(GOMP_loop_ull_ordered_##schedule##_next, OG_FROM_GCC, OG_SITE_ORDERED,           \
                  wait_for_turn)

WRAP_LOOP(start)
WRAP_LOOP(static_start)
WRAP_LOOP(dynamic_start)
WRAP_LOOP(guided_start)
WRAP_LOOP(runtime_start)
WRAP_LOOP(nonmonotonic_dynamic_start)
WRAP_LOOP(nonmonotonic_guided_start)
WRAP_LOOP(nonmonotonic_runtime_start)
WRAP_LOOP(maybe_nonmonotonic_runtime_start)
WRAP_LOOP(ordered_start)
WRAP_LOOP(ordered_static_start)
WRAP_LOOP(ordered_dynamic_start)
WRAP_LOOP(ordered_guided_start)
WRAP_LOOP(ordered_runtime_start)
WRAP_DOACROSS(start)
WRAP_DOACROSS(static_start)
WRAP_DOACROSS(dynamic_start)
WRAP_DOACROSS(guided_start)
WRAP_DOACROSS(runtime_start)
WRAP_ORDERED_NEXT(static)
WRAP_ORDERED_NEXT(dynamic)
WRAP_ORDERED_NEXT(guided)
WRAP_ORDERED_NEXT(runtime)
OG_WRAP_WORDS(GOMP_sections_start, OG_FROM_GCC, OG_SITE_SECTIONS, sections)
OG_WRAP_WORDS(GOMP_sections2_start, OG_FROM_GCC, OG_SITE_SECTIONS, sections)
/* Without nowait, the barrier ends the loop. */
OG_WRAP_WORDS(GOMP_loop_end_nowait, OG_FROM_GCC, OG_SITE_LOOP, end)
OG_WRAP_WORDS(GOMP_sections_end_nowait, OG_FROM_GCC, OG_SITE_SECTIONS, end)

#define TWO(list, at) (list)[(at)], (list)[(at) + 1]
#define EIGHT(l, n) TWO(l, n), TWO(l, (n) + 2), TWO(l, (n) + 4), TWO(l, (n) + 6)
#define THIRTY_TWO(l, n) EIGHT(l, n), EIGHT(l, (n) + 8), EIGHT(l, (n) + 16), EIGHT(l, (n) + 24)

/* C cannot forward a variable argument list, so a list of the greatest length is passed. */
static void wait_for_iteration(const og_wrapped_call *in, og_word first, va_list rest)
{
    og_word list[MAX_DIMENSIONS] = {0};
    for (size_t i = 1; i < OG_MIN((size_t)max_dimensions, OG_COUNT(list)); i++)
        list[i - 1] = va_arg(rest, og_word);
    if (in->thread)
        og_wait_for_lock(in->thread, og_number_construct(in->thread, in->call),
                         og_ordered_lock(in->thread));
    void (*const real)(og_word, ...) = (void (*)(og_word, ...))in->real;
    real(first, THIRTY_TWO(list, 0), THIRTY_TWO(list, 32), THIRTY_TWO(list, 64),
         THIRTY_TWO(list, 96));
    if (in->thread)
        og_leave(in->thread, og_event_time(), false);
}

#define WRAP_DOACROSS_WAIT(name)                                                                   \
    OG_WRAPPER(void, name, og_word first, ...)                                                     \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_GCC, OG_SITE_ORDERED);                                               \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        wait_for_iteration(&in, first, rest);                                                      \
        va_end(rest);                                                                              \
    }

WRAP_DOACROSS_WAIT(GOMP_doacross_wait)
WRAP_DOACROSS_WAIT(GOMP_doacross_ull_wait)
