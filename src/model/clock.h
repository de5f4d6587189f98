/* The clock of a process, and where the process lies on the run's time axis. The axis counts
 * nanoseconds from the first start of any process. */
#pragma once

#include "import/records/sink.h"

typedef struct {
    uint64_t ticks_per_second;
    uint64_t first_time, last_time; /* of its actions, in ticks */
    uint64_t init_time;             /* when MPI_Init returned, or 0 */
    og_clock_identity identity;

    /* The rest is set once all paradigms are complete; see axis.h. */
    uint64_t start_ns;      /* where `first_time` lies on the axis */
    double drift;           /* the axis gains this many nanoseconds in each of the clock's */
    uint32_t number;        /* the same for all processes that have this clock */
    uint32_t group;         /* the same for clocks that messages bound from both sides */
    uint64_t resolution_ns; /* half the range that the messages leave open for a fitted clock */
} og_clock;

/* What the places of the processes on the axis rest on. */
typedef enum {
    OG_ONE_CLOCK,          /* they share it, or the archive's offsets put them on it */
    OG_FITTED_CLOCKS,      /* messages bound every clock from both sides */
    OG_HALF_FITTED_CLOCKS, /* between some clocks, messages lead in only one direction */
    OG_UNRELATED_CLOCKS,   /* nothing connects some clocks; each starts with the run */
} og_axis_basis;

/* What holds for the whole axis. */
typedef struct {
    uint64_t length_ns; /* up to the last end of any process */
    /* The most by which two processes are out of step, of those that are bound from both sides. */
    uint64_t uncertainty_ns;
    /* The most by which a message arrived before it was sent, on a clock that seemed shared. */
    uint64_t contradiction_ns;
    og_axis_basis basis;
    og_recorded_part window; /* the axis lacks the pauses of such a recording */
} og_axis;

uint64_t og_scale_ticks(uint64_t ticks, uint64_t ticks_per_second);

/* The length of a stretch on one clock. Saturates. */
static inline uint64_t og_ticks_to_ns(uint64_t ticks, uint64_t ticks_per_second)
{
    if (ticks_per_second == 1000000000 || ticks_per_second == 0)
        return ticks;
    return og_scale_ticks(ticks, ticks_per_second);
}

/* Whether the ticks of two processes can be compared as they are. It is known from the start. */
static inline bool og_share_clock(const og_clock *a, const og_clock *b)
{
    return a->identity.key == b->identity.key && a->identity.trust != OG_CLOCK_IS_UNKNOWN;
}

/* The length that `ticks` of the clock have on the axis. */
static inline uint64_t og_axis_length(const og_clock *clock, uint64_t ticks)
{
    const uint64_t ns = og_ticks_to_ns(ticks, clock->ticks_per_second);
    return clock->drift == 0 ? ns : ns + (uint64_t)(int64_t)(clock->drift * (double)ns);
}

/* Where a time of the process lies on the axis. */
static inline uint64_t og_axis_ns(const og_clock *clock, uint64_t time)
{
    return clock->start_ns + og_axis_length(clock, og_saturating_sub(time, clock->first_time));
}

static inline uint64_t og_end_ns(const og_clock *clock)
{
    return og_axis_ns(clock, clock->last_time);
}

/* What the clock reads at a point of the axis, but no less than `first_time`. */
static inline uint64_t og_time_at(const og_clock *clock, uint64_t axis_ns)
{
    const uint64_t ns = og_saturating_sub(axis_ns, clock->start_ns);
    const double gained = clock->drift / (1 + clock->drift) * (double)ns;
    __uint128_t ticks = (__uint128_t)((__int128_t)ns - (int64_t)gained);
    if (clock->ticks_per_second && clock->ticks_per_second != 1000000000)
        ticks = ticks * clock->ticks_per_second / 1000000000;
    return (uint64_t)OG_MIN(clock->first_time + ticks, UINT64_MAX);
}
