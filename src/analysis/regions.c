#include "analysis/regions.h"

#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"
#include "base/text.h"

const char *const og_region_kind_names[] = {"parallel", "loop", "sections", "parallel loop"};

enum {
    MIN_SHARE_OF_CALLER = 100 /* a hundredth of the work or of the span */
};

typedef struct {
    const og_stats *stats;
    og_region_rows rows;
    og_id_map by_key;
    uint32_t *by_site[2]; /* of regions and of loops, by site plus one */
    og_column spans;      /* by interval, sparse */
} tabulator;

static og_region_row *row_for(tabulator *self, uint32_t site, og_region_kind kind)
{
    static const char *const unnamed[] = {OG_UNNAMED_REGIONS, OG_UNNAMED_LOOPS};
    const og_names *names = &self->stats->dag->names;
    const bool is_loop = kind != OG_REGION_ROW;
    uint32_t *row = &self->by_site[is_loop][site + 1];
    if (*row == OG_NONE)
        *row = og_id_map_number(&self->by_key, og_hash(og_construct_key(names, site), is_loop));
    if (*row >= self->rows.count)
        OG_PUSH(self->rows, (og_region_row){og_name_of_site(names, site, unnamed[is_loop]), site,
                                            .kind = kind});
    return &self->rows.items[*row];
}

static void find_spans(tabulator *self)
{
    const og_dag *dag = self->stats->dag;
    for (size_t i = 0; i < self->stats->segment_count; i++) {
        const og_segment segment = og_segment_at(self->stats, i);
        const og_interval *interval = og_interval_around(dag, segment.node);
        if (interval)
            og_add_sparse(&self->spans, (size_t)(interval - dag->intervals.items),
                          segment.length_ns);
    }
}

static bool is_combined(const og_names *names, uint32_t region, uint32_t loop)
{
    const og_site a = og_site_at(names, region);
    const og_site b = og_site_at(names, loop);
    return a.line && a.line == b.line && a.file == b.file;
}

static void add_loop(tabulator *self, const og_loop_run *loop, double factor, uint64_t span_ns,
                     bool is_counted)
{
    if (!is_counted && !loop->work_ns)
        return;
    const og_region_kind kind = loop->is_sections ? OG_SECTIONS_ROW : OG_LOOP_ROW;
    og_region_row *row = row_for(self, loop->site, kind);
    row->runs += is_counted;
    row->iterations += is_counted * loop->iterations;
    row->work_ns += og_scaled(loop->work_ns, factor);
    row->span_ns += OG_MIN(span_ns, og_scaled(loop->longest_ns, factor));
    row->longest_ns += og_scaled(loop->longest_ns, factor);
    row->imbalance_ns += og_scaled(og_imbalance_of(loop), factor);
}

static void add_interval(tabulator *self, const og_interval *interval, uint64_t span_ns)
{
    const og_weights *weights = self->stats->weights;
    const og_dag *dag = weights->dag;
    const og_weights traced = og_traced_weights(dag);
    const uint32_t site = og_site_of_region_at(dag, interval);
    const bool is_counted = !og_get_sparse(&dag->is_node_left_out, interval->start);
    const uint64_t work = og_work_in(weights, interval);
    if (!is_counted && !work)
        return;
    og_region_row *row = row_for(self, site, OG_REGION_ROW);
    row->runs += is_counted && interval->start == interval->region;
    row->work_ns += work;
    row->span_ns += span_ns;
    const uint32_t team = interval->team_node;
    const uint64_t threads = og_get(&dag->forest.threads, interval->region);
    if (team != OG_NONE && og_get(&dag->forest.threads, team) == threads) {
        row->longest_ns += og_get(&weights->longest_ns, team);
        row->imbalance_ns += og_saturating_sub(og_get(&weights->longest_ns, team), work / threads);
    }
    OG_EACH_LOOP (loop, dag, interval) {
        if (loop->is_sections || !is_combined(&dag->names, site, loop->site)) {
            add_loop(self, loop, og_ratio(work, og_work_in(&traced, interval)), span_ns,
                     is_counted);
            continue;
        }
        row = row_for(self, site, OG_REGION_ROW);
        row->kind = OG_COMBINED_LOOP_ROW;
        row->iterations += is_counted * loop->iterations;
    }
}

static void add_row(og_region_row *row, const og_region_row *part)
{
    row->runs += part->runs;
    row->work_ns += part->work_ns;
    row->span_ns += part->span_ns;
    row->longest_ns += part->longest_ns;
    row->imbalance_ns += part->imbalance_ns;
    row->iterations += part->iterations;
}

/* Adds up the rows of all shards. */
static void sum_rows_over_run(tabulator *self)
{
    og_region_rows parts = self->rows;
    OG_EACH (row, parts)
        free(row->name);
    OG_RUN_GATHER(self->stats->dag, parts);
    self->rows = (og_region_rows){0};
    og_id_map_free(&self->by_key);
    for (size_t i = 0; i < OG_COUNT(self->by_site); i++) {
        free(self->by_site[i]);
        self->by_site[i] = og_alloc_none(self->stats->dag->names.sites.count + 1);
    }
    OG_EACH (part, parts) {
        const bool has_loop = part->kind == OG_COMBINED_LOOP_ROW;
        og_region_row *row = row_for(self, part->site, has_loop ? OG_REGION_ROW : part->kind);
        if (has_loop)
            row->kind = part->kind;
        add_row(row, part);
    }
    free(parts.items);
}

static uint64_t place_of_row(const og_names *names, const og_region_row *row)
{
    return og_hash(og_place_key_of(names, row->site), row->kind);
}

/* At each place, the callers that cost little share one row. */
static void pool_callers(og_region_rows *rows, const og_stats *stats)
{
    const og_names *names = &stats->dag->names;
    og_id_map pools = {0};
    og_id_map costly = {0};
    uint32_t count = 0;
    OG_EACH (row, *rows) {
        uint32_t pool = count;
        if (og_site_at(names, row->site).callers &&
            row->work_ns < stats->work_ns / MIN_SHARE_OF_CALLER &&
            row->span_ns < stats->span_ns / MIN_SHARE_OF_CALLER)
            pool = og_id_map_intern(&pools, place_of_row(names, row), count);
        else
            og_id_map_add(&costly, place_of_row(names, row));
        if (pool == count) {
            rows->items[count++] = *row;
            continue;
        }
        add_row(&rows->items[pool], row);
        rows->items[pool].pooled_callers = OG_MAX(rows->items[pool].pooled_callers, 1U) + 1;
        free(row->name);
    }
    rows->count = count;
    OG_EACH (row, *rows) {
        if (!row->pooled_callers)
            continue;
        char *place = og_name_of_place(names, OG_TASK_EXPLICIT, row->site);
        free(row->name);
        row->name = og_id_map_get(&costly, place_of_row(names, row)) == OG_NONE
                        ? og_copy(place)
                        : og_format("%s" OG_FROM "%s other callers", place,
                                    og_grouped(row->pooled_callers).text);
        free(place);
    }
    og_id_map_free(&pools);
    og_id_map_free(&costly);
}

OG_COMPARATOR(compare_rows, og_region_row, OG_DESCENDING(work_ns), OG_ASCENDING(kind),
              OG_ASCENDING(site))

og_region_rows og_tabulate_regions(const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    if (!og_run_any(dag, dag->intervals.count))
        return (og_region_rows){0};
    const size_t sites = dag->names.sites.count + 1;
    tabulator self = {stats, .by_site = {og_alloc_none(sites), og_alloc_none(sites)}};
    find_spans(&self);
    for (size_t i = 0; i < dag->intervals.count; i++)
        add_interval(&self, &dag->intervals.items[i], og_get_sparse(&self.spans, i));
    sum_rows_over_run(&self);
    pool_callers(&self.rows, stats);
    OG_SORT(self.rows, compare_rows);
    og_id_map_free(&self.by_key);
    free(self.by_site[0]);
    free(self.by_site[1]);
    og_column_free(&self.spans);
    return self.rows;
}

void og_region_rows_free(og_region_rows *rows)
{
    OG_EACH (row, *rows)
        free(row->name);
    free(rows->items);
    *rows = (og_region_rows){0};
}
