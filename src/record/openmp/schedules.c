#include "record/openmp/schedules.h"

enum {
    KIND_MASK = 0xFF, /* without modifiers, such as monotonic */
    /* In clang's calls. An ordered loop has KMP_ORDERED added. */
    KMP_STATIC_CHUNKED = 33,
    KMP_DYNAMIC = 35,
    KMP_GUIDED = 36,
    KMP_RUNTIME = 37,
    KMP_ORDERED = 32,
    KMP_LAST_ORDERED = 70
};

OG_ENTRY_POINT(omp_get_schedule);

static og_schedule with_chunk(og_schedule_kind kind, int64_t chunk)
{
    return (og_schedule){kind, chunk > 0 ? (uint64_t)chunk : 0};
}

/* That of schedule(runtime). */
static og_schedule ask_runtime(const og_wrapped_call *in)
{
    void (*const get)(unsigned *, int *) =
        (__typeof__(get))og_function_named(in->runtime, &name_of_omp_get_schedule);
    unsigned kind = 0;
    int chunk = 0;
    if (get)
        get(&kind, &chunk);
    kind &= KIND_MASK;
    return kind <= OG_GUIDED_SCHEDULE ? with_chunk(kind, chunk) : (og_schedule){0};
}

/* Most functions have the schedule in their name. The others take it before the chunk size. */
og_schedule og_schedule_of_gcc(const og_wrapped_call *in, const og_word *rest)
{
    static const char *const words[] = {"runtime", "static", "dynamic", "guided"};
    size_t kind = 0;
    while (kind < OG_COUNT(words) && !strstr(in->call.entry_point, words[kind]))
        kind++;
    if (kind == OG_COUNT(words) && !rest)
        return (og_schedule){0};
    if (kind == OG_COUNT(words))
        kind = *rest++ & KIND_MASK;
    if (!kind || kind > OG_GUIDED_SCHEDULE)
        return ask_runtime(in);
    return with_chunk((og_schedule_kind)kind, rest ? (int64_t)*rest : 0);
}

og_schedule og_schedule_of_clang(const og_wrapped_call *in, int32_t type, int64_t chunk)
{
    type &= KIND_MASK;
    if (type >= KMP_STATIC_CHUNKED + KMP_ORDERED && type <= KMP_LAST_ORDERED)
        type -= KMP_ORDERED;
    switch (type) {
    case KMP_STATIC_CHUNKED:
        return with_chunk(OG_STATIC_SCHEDULE, chunk);
    case KMP_DYNAMIC:
        return with_chunk(OG_DYNAMIC_SCHEDULE, chunk);
    case KMP_GUIDED:
        return with_chunk(OG_GUIDED_SCHEDULE, chunk);
    case KMP_RUNTIME:
        return ask_runtime(in);
    default:
        return (og_schedule){0};
    }
}
