#include "advice/changes.h"

#include "analysis/callers.h"
#include "analysis/compare/matching.h"
#include "analysis/constructs.h"

/* One run's table. */
typedef struct {
    og_matchables constructs;
    OG_ARRAY(og_figures) rows;
    OG_ARRAY(uint64_t) callers; /* by row: from og_hash_callers */
} table;

static uint64_t change_in_work(const og_row_change *row)
{
    const uint64_t old = row->sides[0].work_ns;
    const uint64_t new = row->sides[1].work_ns;
    return OG_MAX(old, new) - OG_MIN(old, new);
}

static int compare_changes(const void *left, const void *right)
{
    const og_row_change *a = left;
    const og_row_change *b = right;
    const bool is_recounted[] = {a->sides[0].count != a->sides[1].count,
                                 b->sides[0].count != b->sides[1].count};
    if (is_recounted[0] != is_recounted[1])
        return OG_COMPARE(is_recounted[1], is_recounted[0]);
    if (change_in_work(a) != change_in_work(b))
        return OG_COMPARE(change_in_work(b), change_in_work(a));
    return OG_COMPARE(a->index, b->index);
}

/* Callers count only if both runs have them. The other rows of a place become one, whose name
 * `names` owns. */
static void merge_callers(table *self, const table *other, og_strings *names)
{
    og_id_map shared = {0};
    og_id_map places = {0};
    OG_EACH (hash, other->callers)
        og_id_map_add(&shared, *hash);
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->rows.count; i++) {
        og_matchable construct = self->constructs.list.items[i];
        og_figures row = self->rows.items[i];
        const uint64_t callers = self->callers.items[i];
        uint32_t merged = count;
        if (callers && og_id_map_get(&shared, callers) != OG_NONE) {
            construct.kind = (uint32_t)og_hash(construct.kind, callers);
        } else if (og_site_at(self->constructs.names, construct.site).callers) {
            merged = og_id_map_intern(
                &places,
                og_hash(og_place_key_of(self->constructs.names, construct.site), construct.kind),
                count);
            OG_PUSH(*names,
                    og_name_of_place(self->constructs.names, OG_TASK_EXPLICIT, construct.site));
            construct.name = row.name = OG_LAST(*names);
        }
        if (merged == count) {
            self->constructs.list.items[count] = construct;
            self->rows.items[count++] = row;
            continue;
        }
        self->rows.items[merged].count += row.count;
        self->rows.items[merged].work_ns += row.work_ns;
        self->rows.items[merged].span_ns += row.span_ns;
    }
    self->rows.count = self->constructs.list.count = count;
    og_id_map_free(&shared);
    og_id_map_free(&places);
}

/* Frees the tables. */
static og_row_changes pair_rows(table sides[2], og_strings *names)
{
    merge_callers(&sides[0], &sides[1], names);
    merge_callers(&sides[1], &sides[0], names);
    uint32_t *matches = og_match_constructs(&sides[0].constructs, &sides[1].constructs);
    og_row_changes changes = {0};
    for (uint32_t i = 0; i < sides[1].rows.count; i++)
        OG_PUSH(changes, (og_row_change){{[1] = sides[1].rows.items[i]}, i});
    for (uint32_t i = 0; i < sides[0].rows.count; i++) {
        if (matches[i] < changes.count)
            changes.items[matches[i]].sides[0] = sides[0].rows.items[i];
        else
            OG_PUSH(changes, (og_row_change){{sides[0].rows.items[i]}, (uint32_t)changes.count});
    }
    OG_SORT(changes, compare_changes);
    free(matches);
    for (size_t i = 0; i < 2; i++) {
        free(sides[i].constructs.list.items);
        free(sides[i].rows.items);
        free(sides[i].callers.items);
    }
    return changes;
}

static table table_of_constructs(const og_stats *stats)
{
    table self = {.constructs.names = &stats->dag->names};
    OG_EACH (row, stats->constructs) {
        const uint32_t site =
            row->is_explicit ||
                    (row->has_lengths && og_site_at(&stats->dag->names, row->site).file != OG_NONE)
                ? row->site
                : OG_NONE;
        OG_PUSH(self.constructs.list, (og_matchable){row->name, site, 0});
        OG_PUSH(self.callers, og_hash_callers(&stats->dag->names, site));
        OG_PUSH(self.rows, (og_figures){row->name, row->count, row->work_ns, row->span_ns});
    }
    return self;
}

static table table_of_regions(const og_stats *stats, const og_region_rows *rows)
{
    table self = {.constructs.names = &stats->dag->names};
    OG_EACH (row, *rows) {
        const bool is_region = row->kind == OG_REGION_ROW || row->kind == OG_COMBINED_LOOP_ROW;
        OG_PUSH(self.constructs.list, (og_matchable){row->name, row->site, is_region});
        OG_PUSH(self.callers,
                row->pooled_callers ? 0 : og_hash_callers(&stats->dag->names, row->site));
        OG_PUSH(self.rows, (og_figures){row->name, row->runs, row->work_ns, row->span_ns});
    }
    return self;
}

/* Lists one site for each line that has a construct. `numbers` gets each one's index, by its
 * key. */
static og_matchables list_lines(const og_names *names, og_id_map *numbers)
{
    og_matchables lines = {.names = names};
    for (uint32_t site = 0; site < names->sites.count; site++)
        if (names->sites.items[site].line && og_id_map_add(numbers, og_place_key_of(names, site)))
            OG_PUSH(lines.list, (og_matchable){"", site, 0});
    return lines;
}

/* Two findings of one kind are the same finding if their lines match, or if either has no line. */
static void pair_findings(og_changes *changes, const og_stats *const stats[2],
                          const og_advice *const advice[2])
{
    const og_names *names[] = {&stats[0]->dag->names, &stats[1]->dag->names};
    og_id_map numbers[2] = {0};
    const og_matchables lines[] = {list_lines(names[0], &numbers[0]),
                                   list_lines(names[1], &numbers[1])};
    uint32_t *matches = og_match_constructs(&lines[0], &lines[1]);
    OG_EACH (new, advice[1]->findings.list)
        OG_PUSH(changes->findings, (og_finding_change){{NULL, new}});
    OG_EACH (old, advice[0]->findings.list) {
        const uint32_t line = og_id_map_get(&numbers[0], og_place_key_of(names[0], old->site));
        og_finding_change *same = NULL;
        OG_EACH (each, changes->findings) {
            if (same || each->sides[0] || each->sides[1]->kind != old->kind)
                continue;
            const uint32_t other =
                og_id_map_get(&numbers[1], og_place_key_of(names[1], each->sides[1]->site));
            if (line == OG_NONE || other == OG_NONE || matches[line] == other)
                same = each;
        }
        if (same)
            same->sides[0] = old;
        else
            OG_PUSH(changes->findings, (og_finding_change){{old, NULL}});
    }
    free(matches);
    for (size_t i = 0; i < 2; i++) {
        og_id_map_free(&numbers[i]);
        free(lines[i].list.items);
    }
}

og_changes og_changes_between(const og_stats *const stats[2], const og_advice *const advice[2])
{
    og_changes changes = {0};
    changes.constructs = pair_rows(
        (table[]){table_of_constructs(stats[0]), table_of_constructs(stats[1])}, &changes.names);
    changes.regions = pair_rows((table[]){table_of_regions(stats[0], &advice[0]->regions),
                                          table_of_regions(stats[1], &advice[1]->regions)},
                                &changes.names);
    pair_findings(&changes, stats, advice);
    return changes;
}

void og_changes_free(og_changes *changes)
{
    OG_FREE(changes->constructs.items, changes->regions.items, changes->findings.items);
    og_strings_free(&changes->names);
}
