/* The messages give a range for each clock, which is the uncertainty. Within that range, the fit
 * supposes that a rank which waited for a message went on as soon as it had it. */
#include "model/axis/fit.h"

#include "base/containers/counting_sort.h"
#include "model/axis/bounds.h"

#include <math.h>

/* The drift of a real clock, for choosing references. */
#define TYPICAL_DRIFT 0.0001
/* How long a message is taken to need where no other leads back. */
#define TYPICAL_DELAY_NS 1000.0

enum {
    BISECTIONS = 6
};

typedef struct {
    const og_clock_graph *graph;
    og_clock_fit *fits;
    uint32_t count, group_count;
    uint32_t *group_of;
    og_clock_group *groups;
    og_clock_bounds bounds;
} fitter;

typedef struct {
    double first, last, waited, calls;
} traffic;

static void add_traffic(traffic *own, double time)
{
    own->first = fmin(own->first, time);
    own->last = fmax(own->last, time);
}

/* A long wait leaves the waiter's clock open by that much. All ranges are measured against the
 * reference, so it is the clock that waits least, and has messages for most of its time. */
static void choose_references(fitter *self, const og_clock_graph *inner)
{
    traffic *all = og_alloc(self->count, sizeof *all);
    for (uint32_t clock = 0; clock < self->count; clock++)
        all[clock].first = self->fits[clock].length;
    OG_EACH (edge, inner->edges) {
        OG_EACH_TIMING (timing, inner, edge) {
            add_traffic(&all[edge->from], timing->sent);
            add_traffic(&all[edge->to], timing->received);
            all[edge->to].waited += timing->waited;
            all[edge->to].calls++;
        }
    }
    double *costs = og_alloc(self->group_count, sizeof *costs);
    for (uint32_t group = 0; group < self->group_count; group++)
        costs[group] = INFINITY;
    for (uint32_t clock = 0; clock < self->count; clock++) {
        const traffic *own = &all[clock];
        const double length = fmax(own->last - own->first, 0);
        const double cost = own->waited / fmax(own->calls, 1) - TYPICAL_DRIFT * length;
        const uint32_t group = self->group_of[clock];
        if (cost < costs[group]) {
            costs[group] = cost;
            self->groups[group] = (og_clock_group){clock, own->first, length};
        }
    }
    OG_FREE(all, costs);
}

/* Sets each clock's earliest start, in a graph without drift and with the references at 0. In a
 * mirrored graph, that is the negative of the latest start. */
static bool find_earliest_starts(const fitter *self, const og_clock_graph *graph, double delay_ns,
                                 double *starts)
{
    for (uint32_t clock = 0; clock < self->count; clock++)
        starts[clock] = self->groups[self->group_of[clock]].reference == clock ? 0 : INFINITY;
    const bool agrees = og_lower_readings(graph, (og_clock_limits){0, delay_ns}, starts);
    for (uint32_t clock = 0; clock < self->count; clock++)
        starts[clock] = -starts[clock];
    return agrees;
}

/* The graphs have no drift. */
typedef struct {
    og_clock_graph graph, mirrored;
    double *earliest, *latest_negated;
} start_ranges;

static bool bound_starts(const fitter *self, const start_ranges *ranges, double delay_ns)
{
    return find_earliest_starts(self, &ranges->graph, delay_ns, ranges->earliest) &&
           find_earliest_starts(self, &ranges->mirrored, delay_ns, ranges->latest_negated);
}

/* The longest time that all messages can have taken, but no more than the shortest call that
 * receives one. Below 0 if some must arrive before they are sent. */
static double find_least_delay(const fitter *self, const start_ranges *ranges)
{
    double too_long = ranges->graph.timings.count ? INFINITY : 0;
    OG_EACH (timing, ranges->graph.timings)
        too_long = fmin(too_long, timing->waited);
    double delay = too_long;
    while (!bound_starts(self, ranges, delay)) {
        too_long = delay;
        delay = delay > 0 ? floor(delay / 2) : 2 * delay - 1;
    }
    for (int i = 0; i < BISECTIONS && too_long > delay + 1; i++) {
        const double middle = floor((delay + too_long) / 2);
        *(bound_starts(self, ranges, middle) ? &delay : &too_long) = middle;
    }
    return delay;
}

/* Clocks of one machine do not drift, so no drift is supposed unless the messages show some. */
static og_clock_graph choose_rates(const fitter *self)
{
    double *rates = og_alloc(self->count, sizeof *rates);
    const bool drifts =
        !find_earliest_starts(self, self->bounds.graph, -2 * self->bounds.tick_ns, rates);
    for (uint32_t clock = 0; clock < self->count; clock++)
        rates[clock] = self->fits[clock].rate = drifts ? og_likely_rate(&self->bounds, clock) : 1;
    const og_clock_graph steady = og_rescale_clocks(self->bounds.graph, rates);
    free(rates);
    return steady;
}

static double delay_of(const og_clock_fit *fits, const og_clock_edge *edge, const og_timing *timing)
{
    const og_clock_fit *from = &fits[edge->from];
    const og_clock_fit *to = &fits[edge->to];
    return to->start + timing->received / to->rate - from->start - timing->sent / from->rate;
}

double og_fastest_delay(const og_clock_fit *fits, const og_clock_graph *graph,
                        const og_clock_edge *edge)
{
    double fastest = INFINITY;
    OG_EACH_TIMING (timing, graph, edge)
        fastest = fmin(fastest, delay_of(fits, edge, timing));
    return fastest;
}

/* Puts off the starts until every message takes `delay_ns`. The graph has no drift. */
static bool put_off_starts(const og_clock_graph *graph, double delay_ns, og_clock_fit *fits)
{
    double *readings = og_alloc(graph->clock_count, sizeof *readings);
    for (uint32_t clock = 0; clock < graph->clock_count; clock++)
        readings[clock] = -fits[clock].start;
    const bool agrees = og_lower_readings(graph, (og_clock_limits){0, delay_ns}, readings);
    for (uint32_t clock = 0; clock < graph->clock_count && agrees; clock++)
        fits[clock].start = -readings[clock];
    free(readings);
    return agrees;
}

/* Whether some message of the edge is sent while its receiver waits, or later. */
static bool is_waited_for(const fitter *self, const og_clock_graph *graph,
                          const og_clock_edge *edge)
{
    OG_EACH_TIMING (timing, graph, edge)
        if (delay_of(self->fits, edge, timing) <= timing->waited)
            return true;
    return false;
}

/* A clock starts in the middle of its range. But if it would then wait for a clock that does not
 * wait for it in turn, it starts as early as it can. */
static void choose_starts(const fitter *self)
{
    start_ranges ranges = {choose_rates(self), .earliest = og_alloc(self->count, sizeof(double)),
                           .latest_negated = og_alloc(self->count, sizeof(double))};
    ranges.mirrored = og_mirror_clocks(&ranges.graph);
    const double delay_ns = find_least_delay(self, &ranges);
    bound_starts(self, &ranges, delay_ns);
    for (uint32_t clock = 0; clock < self->count; clock++)
        self->fits[clock].start = (ranges.earliest[clock] - ranges.latest_negated[clock]) / 2;
    bool *waits = og_alloc(self->count, sizeof *waits);
    const og_clock_graph *graph = self->bounds.graph;
    OG_EACH (edge, graph->edges) {
        const og_clock_edge *back = og_edge_back(graph, edge);
        waits[edge->to] |=
            is_waited_for(self, graph, edge) && !(back && is_waited_for(self, graph, back));
    }
    for (uint32_t clock = 0; clock < self->count; clock++)
        if (waits[clock])
            self->fits[clock].start = ranges.earliest[clock];
    put_off_starts(&ranges.graph, delay_ns, self->fits);
    OG_FREE(ranges.earliest, ranges.latest_negated, waits);
    og_clock_graph_free(&ranges.mirrored);
    og_clock_graph_free(&ranges.graph);
}

/* The fit and the truth are lines, so they are furthest apart at one end. */
static void state_uncertainty(const fitter *self, uint32_t clock)
{
    og_clock_fit *fit = &self->fits[clock];
    const og_clock_group *group = &self->groups[fit->group];
    if (group->reference == clock)
        return;
    for (int is_end = 0; is_end < 2; is_end++) {
        const double reading = is_end * fit->length;
        og_readings open = og_readings_at(&self->bounds, clock, fit->start + reading / fit->rate);
        const double error = fmax(open.most - reading, reading - open.least);
        fit->uncertainty = fmax(fit->uncertainty, error / self->bounds.ranges[clock].min_rate);
        open = og_readings_at(&self->bounds, clock, group->first + is_end * group->length);
        fit->resolution += (open.most - open.least) / 4;
    }
    fit->resolution = fmin(fit->resolution, fit->uncertainty);
}

/* How far to move a group whose clocks have the edges from `first` up to `end`, from earlier
 * groups. If a message is sent while its receiver waits, or later, the fastest of them sets the
 * group's place.
 */
static double shift_for(const fitter *self, const uint32_t *first, const uint32_t *end)
{
    double fastest = INFINITY;
    bool waits = false;
    for (; first < end; first++) {
        const og_clock_edge *edge = &self->graph->edges.items[*first];
        if (self->group_of[edge->from] == self->group_of[edge->to])
            continue;
        fastest = fmin(fastest, og_fastest_delay(self->fits, self->graph, edge));
        waits |= is_waited_for(self, self->graph, edge);
    }
    return waits && (fastest < 0 || fastest > TYPICAL_DELAY_NS) ? TYPICAL_DELAY_NS - fastest : 0;
}

static void move_clocks(const fitter *self, const uint32_t *first, const uint32_t *end, double by)
{
    for (; first < end; first++)
        self->fits[*first].start += by;
}

/* Groups start, or leave MPI_Init, together, unless messages in one direction say otherwise. */
static void place_groups(const fitter *self)
{
    const og_clock_edge *all_edges = self->graph->edges.items;
    const og_counting_sort of_clocks = og_counting_sort_new(self->group_count);
    const og_counting_sort of_edges = og_counting_sort_new(self->group_count);
    for (uint32_t i = 0; i < self->count; i++)
        og_count_key(&of_clocks, self->group_of[i]);
    OG_EACH (edge, self->graph->edges)
        og_count_key(&of_edges, self->group_of[edge->to]);
    uint32_t *clocks = og_alloc(og_start_placing(&of_clocks), sizeof *clocks);
    uint32_t *edges = og_alloc(og_start_placing(&of_edges), sizeof *edges);
    for (uint32_t i = 0; i < self->count; i++)
        clocks[og_place_key(&of_clocks, self->group_of[i])] = i;
    for (uint32_t i = 0; i < self->graph->edges.count; i++)
        edges[og_place_key(&of_edges, self->group_of[all_edges[i].to])] = i;

    for (uint32_t group = 0; group < self->group_count; group++) {
        const uint32_t *first = clocks + of_clocks.first[group];
        const uint32_t *end = clocks + of_clocks.first[group + 1];
        double earliest = INFINITY;
        for (const uint32_t *clock = first; clock < end; clock++)
            earliest = fmin(earliest, self->fits[*clock].start + self->fits[*clock].init);
        move_clocks(self, first, end, -earliest);
        move_clocks(
            self, first, end,
            shift_for(self, edges + of_edges.first[group], edges + of_edges.first[group + 1]));
    }
    OG_FREE(clocks, edges, of_clocks.first, of_edges.first);
}

double og_fit_clocks(const og_clock_graph *graph, double tick_ns, og_clock_fit *fits)
{
    fitter self = {graph, fits, .count = graph->clock_count};
    self.group_of = og_group_clocks(graph, &self.group_count);
    self.groups = og_alloc(self.group_count, sizeof *self.groups);
    for (uint32_t clock = 0; clock < self.count; clock++)
        fits[clock] =
            (og_clock_fit){fits[clock].length, fits[clock].init, .group = self.group_of[clock]};
    og_clock_graph inner = og_within_groups(graph, self.group_of);
    og_clock_graph mirrored = og_mirror_clocks(&inner);
    choose_references(&self, &inner);
    self.bounds =
        (og_clock_bounds){&inner, &mirrored, self.group_of, self.groups, .tick_ns = tick_ns};
    og_bound_clocks(&self.bounds);
    choose_starts(&self);
    for (uint32_t clock = 0; clock < self.count; clock++)
        state_uncertainty(&self, clock);
    place_groups(&self);
    og_clock_graph_free(&mirrored);
    og_clock_graph_free(&inner);
    OG_FREE(self.group_of, self.groups, self.bounds.ranges);
    return self.bounds.error_ns - 2 * tick_ns;
}

/* A few nanoseconds keep rounding from undoing it. */
bool og_nudge_clocks(const og_clock_graph *graph, og_clock_fit *fits)
{
    return put_off_starts(graph, 4, fits);
}
