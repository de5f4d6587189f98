/* What messages tell about clocks: none arrives before it is sent.
 *
 * One clock's reading is a linear function of another's. Plot each message as the point (sent,
 * received); that line must pass below all the points. So only their lower convex hull is kept,
 * which has a dozen points for millions of messages, and does not depend on their order. */
#pragma once

#include "base/containers/id_map.h"

/* `sent` is in ticks of the sender's clock, and the others in those of the receiver's. */
typedef struct {
    uint64_t sent, received;
    uint64_t waited; /* the length of the call that ends at `received` */
} og_delay;

typedef struct {
    uint32_t from, to;
    bool is_doubtful; /* the receiver need not have waited, as in a broadcast of nothing */
} og_route;

typedef struct {
    og_route route;
    OG_ARRAY(og_delay) points; /* in the order of sending */
} og_hull;

/* Starts zeroed. */
typedef struct {
    og_id_map numbers;
    OG_ARRAY(og_hull) hulls;
} og_delays;

/* All routes between the same two clocks may have one key, and then share a hull. */
uint32_t og_number_hull(og_delays *delays, uint64_t key, og_route route);
/* Does nothing if `hull` is OG_NONE. */
void og_add_delay(og_delays *delays, uint32_t hull, og_delay delay);
void og_delays_free(og_delays *delays);

/* Whether the hull, which may be OG_NONE, was made for a route between these processes. */
static inline bool og_is_hull_of(const og_delays *delays, uint32_t hull, og_route route)
{
    return hull != OG_NONE && delays->hulls.items[hull].route.from == route.from &&
           delays->hulls.items[hull].route.to == route.to;
}
