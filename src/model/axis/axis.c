/* Finds out which processes share a clock, and has the clocks fitted to the messages. */
#include "model/axis/axis.h"

#include "model/axis/fit.h"
#include "model/shards.h"

#include <math.h>

/* Leaves room to add any process's length. Only damaged times come near it. */
#define MAX_START_NS 0x1p62

typedef struct {
    og_route route; /* between processes */
    og_delay delay;
} routed_delay;

/* The processes whose times can be compared as they are. */
typedef struct {
    uint64_t ticks_per_second, first_time, last_time, init_time;
} shared_clock;

typedef struct {
    og_model *model;
    uint32_t *clock_of; /* by process; OG_NONE for one without actions */
    OG_ARRAY(shared_clock) clocks;
    OG_ARRAY(routed_delay) delays; /* of all shards */
    og_clock_fit *fits;            /* by clock */
} settler;

static bool is_certain(const og_clock *clock)
{
    return clock->identity.trust == OG_CLOCK_IS_CERTAIN;
}

static uint64_t key_of_certain(const og_model *model, uint32_t process)
{
    const og_clock *clock = &model->processes.items[process].clock;
    return is_certain(clock) ? clock->identity.key : ~(uint64_t)process;
}

uint32_t og_hull_of_route(og_model *model, og_route route)
{
    const uint64_t from = key_of_certain(model, route.from);
    const uint64_t to = key_of_certain(model, route.to);
    return from == to ? OG_NONE : og_number_hull(&model->delays, og_hash(from, to), route);
}

/* The most by which a message arrives before it is sent, among processes that seem to share a
 * clock. */
static uint64_t find_contradiction(const og_model *model)
{
    uint64_t most = 0;
    OG_EACH (hull, model->delays.hulls) {
        const og_clock *clock = &model->processes.items[hull->route.from].clock;
        if (hull->route.is_doubtful ||
            !og_share_clock(clock, &model->processes.items[hull->route.to].clock))
            continue;
        OG_EACH (point, hull->points)
            most = OG_MAX(most, og_ticks_to_ns(og_saturating_sub(point->sent, point->received),
                                               clock->ticks_per_second));
    }
    return og_greatest(model->analysers, most);
}

static void list_clocks(settler *self, bool trusts_presumed)
{
    const og_model *model = self->model;
    og_id_map numbers = {0};
    self->clock_of = og_alloc_none(model->processes.count);
    for (uint32_t i = 0; i < model->processes.count; i++) {
        const og_clock *own = &model->processes.items[i].clock;
        if (!own->last_time)
            continue;
        const bool is_presumed = trusts_presumed && own->identity.trust == OG_CLOCK_IS_PRESUMED;
        const uint64_t key = is_presumed ? own->identity.key : key_of_certain(model, i);
        self->clock_of[i] = og_id_map_number(&numbers, key);
        if (self->clock_of[i] >= self->clocks.count)
            OG_PUSH(self->clocks, (shared_clock){own->ticks_per_second, .first_time = UINT64_MAX});
        shared_clock *shared = &self->clocks.items[self->clock_of[i]];
        shared->first_time = OG_MIN(shared->first_time, own->first_time);
        shared->last_time = OG_MAX(shared->last_time, own->last_time);
        if (!shared->init_time)
            shared->init_time = own->init_time;
    }
    og_id_map_free(&numbers);
}

static double ns_since_start(const shared_clock *clock, uint64_t time)
{
    return (double)og_ticks_to_ns(og_saturating_sub(time, clock->first_time),
                                  clock->ticks_per_second);
}

static og_clock_fit *new_fits(const settler *self)
{
    og_clock_fit *fits = og_alloc(self->clocks.count, sizeof *fits);
    for (size_t i = 0; i < self->clocks.count; i++) {
        const shared_clock *clock = &self->clocks.items[i];
        fits[i] = (og_clock_fit){ns_since_start(clock, clock->last_time),
                                 ns_since_start(clock, clock->init_time), .rate = 1};
    }
    return fits;
}

static void gather_delays(settler *self)
{
    OG_EACH (hull, self->model->delays.hulls) {
        const uint32_t from = self->clock_of[hull->route.from];
        const uint32_t to = self->clock_of[hull->route.to];
        OG_EACH (point, hull->points)
            if (from != to && from != OG_NONE && to != OG_NONE)
                OG_PUSH(self->delays, (routed_delay){{from, to, hull->route.is_doubtful}, *point});
    }
    og_delays_free(&self->model->delays);
    OG_GATHER(self->model->analysers, self->delays);
}

OG_COMPARATOR(compare_hulls, og_hull, OG_ASCENDING(route.from), OG_ASCENDING(route.to))

static og_clock_graph graph_of_clocks(const settler *self, bool takes_doubtful)
{
    og_delays merged = {0};
    OG_EACH (each, self->delays) {
        const og_route route = {each->route.from, each->route.to, false};
        if (takes_doubtful || !each->route.is_doubtful)
            og_add_delay(&merged, og_number_hull(&merged, og_hash(route.from, route.to), route),
                         each->delay);
    }
    OG_SORT(merged.hulls, compare_hulls);
    og_clock_graph graph = {.clock_count = (uint32_t)self->clocks.count};
    OG_EACH (hull, merged.hulls) {
        const shared_clock *from = &self->clocks.items[hull->route.from];
        const shared_clock *to = &self->clocks.items[hull->route.to];
        const uint32_t first = (uint32_t)graph.timings.count;
        OG_EACH (point, hull->points)
            OG_PUSH(graph.timings,
                    (og_timing){ns_since_start(from, point->sent),
                                ns_since_start(to, point->received),
                                (double)og_ticks_to_ns(point->waited, to->ticks_per_second)});
        OG_PUSH(graph.edges, (og_clock_edge){hull->route.from,
                                             hull->route.to,
                                             {first, (uint32_t)graph.timings.count}});
    }
    og_delays_free(&merged);
    return graph;
}

/* Returns by how much the messages disagree. */
static double fit_to_messages(const settler *self, bool takes_doubtful, og_clock_fit *fits)
{
    uint64_t tick_ns = 1;
    OG_EACH (clock, self->clocks)
        tick_ns = OG_MAX(tick_ns, og_ticks_to_ns(1, clock->ticks_per_second));
    og_clock_graph graph = graph_of_clocks(self, takes_doubtful);
    const double error = og_fit_clocks(&graph, (double)tick_ns, fits);
    og_clock_graph_free(&graph);
    return error;
}

/* Doubtful delays are left out if it is they that disagree. */
static void fit(settler *self)
{
    const double error = fit_to_messages(self, true, self->fits);
    bool has_doubtful = false;
    OG_EACH (each, self->delays)
        has_doubtful |= each->route.is_doubtful;
    if (error == 0 || !has_doubtful)
        return;
    og_clock_fit *second = new_fits(self);
    if (fit_to_messages(self, false, second) < error / 2)
        memcpy(self->fits, second, self->clocks.count * sizeof *second);
    free(second);
}

static uint64_t whole_ns(double ns)
{
    return (uint64_t)llround(fmin(fmax(ns, 0), MAX_START_NS));
}

/* The most by which two clocks of one group may be out of step. */
static uint64_t greatest_uncertainty(const settler *self)
{
    double *greatest = og_alloc(self->clocks.count, sizeof *greatest); /* by group */
    double found = 0;
    for (const og_clock_fit *fit = self->fits; fit < self->fits + self->clocks.count; fit++) {
        found = fmax(found, greatest[fit->group] + fit->uncertainty);
        greatest[fit->group] = fmax(greatest[fit->group], fit->uncertainty);
    }
    free(greatest);
    return whole_ns(ceil(found));
}

static bool is_one_group(const settler *self)
{
    for (size_t i = 0; i < self->clocks.count; i++)
        if (self->fits[i].group)
            return false;
    return true;
}

/* Whether messages, in whichever direction, and shared clocks connect all processes. */
static bool are_all_connected(const settler *self)
{
    og_clock_graph both_ways = {.clock_count = (uint32_t)self->clocks.count};
    OG_EACH (each, self->delays) {
        OG_PUSH(both_ways.edges, (og_clock_edge){each->route.from, .to = each->route.to});
        OG_PUSH(both_ways.edges, (og_clock_edge){each->route.to, .to = each->route.from});
    }
    uint32_t count = 0;
    free(og_group_clocks(&both_ways, &count));
    og_clock_graph_free(&both_ways);
    return count == 1;
}

static bool is_one_presumed_clock(const og_model *model)
{
    const og_clock *first = NULL;
    OG_EACH (process, model->processes) {
        if (!process->clock.last_time)
            continue;
        first = first ? first : &process->clock;
        if (!og_share_clock(first, &process->clock))
            return false;
    }
    return true;
}

/* Offsets that are slightly wrong still say more than a loose fit. So each clock moves only as far
 * as the messages demand, and the longest move is the uncertainty. */
static void keep_offsets_if_better(settler *self, uint64_t contradiction_ns)
{
    shared_clock all = self->clocks.items[0];
    OG_EACH (clock, self->clocks)
        all.first_time = OG_MIN(all.first_time, clock->first_time);
    og_clock_fit *nudged = new_fits(self);
    for (size_t i = 0; i < self->clocks.count; i++)
        nudged[i].start = ns_since_start(&all, self->clocks.items[i].first_time);
    og_clock_graph graph = graph_of_clocks(self, false);
    og_nudge_clocks(&graph, nudged);
    og_clock_graph_free(&graph);
    double error = (double)contradiction_ns;
    for (size_t i = 0; i < self->clocks.count; i++)
        error =
            fmax(error, nudged[i].start - ns_since_start(&all, self->clocks.items[i].first_time));
    for (size_t i = 0; i < self->clocks.count; i++)
        nudged[i].uncertainty = nudged[i].resolution = error / 2;
    /* The offsets may err in both directions, and the messages show only one. */
    if (!is_one_group(self) || (double)greatest_uncertainty(self) > 2 * error)
        memcpy(self->fits, nudged, self->clocks.count * sizeof *nudged);
    free(nudged);
}

static uint64_t key_of_pair(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

/* Neighbours are known far better against each other than against a distant reference. */
static void note_round_trips(const settler *self)
{
    og_clock_graph graph = graph_of_clocks(self, true);
    OG_EACH (edge, graph.edges) {
        const og_clock_edge *back = og_edge_back(&graph, edge);
        if (!back || edge->from > edge->to)
            continue;
        const double round_trip =
            og_fastest_delay(self->fits, &graph, edge) + og_fastest_delay(self->fits, &graph, back);
        if (fabs(round_trip) / 2 < OG_NONE)
            og_id_map_intern(&self->model->round_trips, key_of_pair(edge->from, edge->to),
                             (uint32_t)(fabs(round_trip) / 2));
    }
    og_clock_graph_free(&graph);
}

uint64_t og_uncertainty_between(const og_model *model, const og_clock *a, const og_clock *b)
{
    if (a->number == b->number)
        return 0;
    const uint64_t of_both = a->resolution_ns + b->resolution_ns;
    const uint64_t pair = key_of_pair(OG_MIN(a->number, b->number), OG_MAX(a->number, b->number));
    const uint32_t half = og_id_map_get(&model->round_trips, pair);
    return half == OG_NONE ? of_both : OG_MIN(of_both, half);
}

static void place_processes(const settler *self)
{
    og_model *model = self->model;
    double first = INFINITY;
    for (size_t i = 0; i < self->clocks.count; i++)
        first = fmin(first, self->fits[i].start);
    for (uint32_t i = 0; i < model->processes.count; i++) {
        if (self->clock_of[i] == OG_NONE)
            continue;
        og_clock *clock = &model->processes.items[i].clock;
        const og_clock_fit *fit = &self->fits[self->clock_of[i]];
        const uint64_t since = clock->first_time - self->clocks.items[self->clock_of[i]].first_time;
        clock->drift = 1 / fit->rate - 1;
        clock->start_ns = whole_ns(fit->start - first) + og_axis_length(clock, since);
        clock->number = self->clock_of[i];
        clock->group = fit->group;
        clock->resolution_ns = whole_ns(fit->resolution);
        model->axis.length_ns = OG_MAX(model->axis.length_ns, og_end_ns(clock));
    }
}

void og_settle_axis(og_model *model)
{
    og_axis *axis = &model->axis;
    og_pool_clocks(model);
    axis->contradiction_ns = find_contradiction(model);
    settler self = {.model = model};
    list_clocks(&self, !axis->contradiction_ns);
    self.fits = new_fits(&self);
    if (self.clocks.count > 1 && model->fits_clocks) {
        gather_delays(&self);
        fit(&self);
        if (axis->contradiction_ns && is_one_presumed_clock(model))
            keep_offsets_if_better(&self, axis->contradiction_ns);
        note_round_trips(&self);
        axis->uncertainty_ns = greatest_uncertainty(&self);
        if (is_one_group(&self))
            axis->basis = OG_FITTED_CLOCKS;
        else
            axis->basis = are_all_connected(&self) ? OG_HALF_FITTED_CLOCKS : OG_UNRELATED_CLOCKS;
    }
    place_processes(&self);
    og_delays_free(&model->delays);
    OG_FREE(self.clock_of, self.clocks.items, self.delays.items, self.fits);
}
