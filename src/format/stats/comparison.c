#include "format/stats/stats_output.h"

#include "advice/changes.h"
#include "advice/function_changes.h"
#include "format/stats/cells.h"
#include "format/stats/sections.h"

#include <stdio.h>

enum {
    MAX_ROWS = 20,
    MAX_FUNCTIONS = 10
};

static og_changes changes_in(const og_comparison *self)
{
    return og_changes_between(
        (const og_stats *[]){self->sides[0]->stats, self->sides[1]->stats},
        (const og_advice *[]){self->sides[0]->advice, self->sides[1]->advice});
}

static og_short_text change_from(uint64_t old, uint64_t new)
{
    og_short_text change = {""};
    if (old && OG_MAX(old, new) - OG_MIN(old, new) > old / 200)
        (void)snprintf(change.text, sizeof change.text, "%+.0f%%", 100 * (og_ratio(new, old) - 1));
    return change;
}

static void put_change(og_writer *out, og_short_text (*format)(uint64_t), uint64_t old,
                       uint64_t new)
{
    og_put_number_cell(out, format(old).text, 9);
    og_put_number_cell(out, format(new).text, 9);
    if (format != og_grouped)
        og_put_number_cell(out, change_from(old, new).text, 7);
}

/* A row is shown under its name in the new run, if it has one. */
static const og_names *names_of(const og_comparison *self, const og_row_change *row)
{
    return &self->sides[row->sides[1].name != NULL]->stats->dag->names;
}

static const char *name_of(const og_row_change *row)
{
    return og_text_or(row->sides[1].name, row->sides[0].name);
}

static void put_row(og_writer *out, const og_comparison *self, const og_row_change *row,
                    size_t width)
{
    og_put_name_cell(out, names_of(self, row), name_of(row), width);
    put_change(out, og_grouped, row->sides[0].count, row->sides[1].count);
    put_change(out, og_duration, row->sides[0].work_ns, row->sides[1].work_ns);
    put_change(out, og_duration, row->sides[0].span_ns, row->sides[1].span_ns);
    og_put(out, "\n");
}

/* `total` may be NULL. */
static void put_table(og_writer *out, const og_comparison *self, const char *title,
                      const og_row_changes *rows, const og_row_change *total)
{
    const size_t shown = OG_MIN(rows->count, (size_t)MAX_ROWS);
    size_t width = OG_NAME_WIDTH;
    for (size_t i = 0; i < shown; i++)
        og_fit_name(&width, names_of(self, &rows->items[i]), name_of(&rows->items[i]));
    if (shown)
        og_put_format(out, "\n%*s%18s%18s%25s\n%-*s%9s%9s%9s%9s%16s%9s\n", (int)width, "", "count",
                      "work", "span", (int)width, title, "old", "new", "old", "new", "old", "new");
    if (total)
        put_row(out, self, total, width);
    for (size_t i = 0; i < shown; i++)
        put_row(out, self, &rows->items[i], width);
    if (rows->count > shown)
        og_put_format(out, "and %s more that changed less\n", og_grouped(rows->count - shown).text);
}

static void put_shapes(og_writer *out, const char *difference)
{
    if (!difference) {
        og_put(out, "The shapes are the same.\n");
        return;
    }
    og_put(out, "The shapes differ, first at\n");
    char *lines = og_copy(difference);
    for (char *rest = lines; rest;) {
        og_put(out, "  ");
        og_put_shortened(out, strsep(&rest, "\n"), 200);
        og_put(out, "\n");
    }
    free(lines);
}

static void put_elapsed(og_writer *out, const og_usage *old, const og_usage *new)
{
    og_put_format(out, "\nelapsed  %s", og_duration(old->elapsed_ns).text);
    og_put_counted(out, " on ", old->threads, "thread");
    og_put_format(out, ", now %s", og_duration(new->elapsed_ns).text);
    og_put_counted(out, " on ", new->threads, "thread");
    const og_short_text change = change_from(old->elapsed_ns, new->elapsed_ns);
    og_put_format(out, "%s%s\n", *change.text ? ": " : "", change.text);
}

static const struct {
    const char *key, *title;
    bool is_in[2];
} fates[] = {{"came", "New findings:", {false, true}},
             {"went", "Findings that are gone:", {true, false}},
             {"stayed", "Findings that remain:", {true, true}}};

static bool has_fate(const og_finding_change *change, size_t fate)
{
    return !!change->sides[0] == fates[fate].is_in[0] && !!change->sides[1] == fates[fate].is_in[1];
}

static void put_findings(og_writer *out, const og_comparison *self, const og_changes *changes,
                         size_t fate)
{
    const bool side = fates[fate].is_in[1];
    size_t shown = 0;
    OG_EACH (change, changes->findings) {
        if (!has_fate(change, fate))
            continue;
        if (!shown++)
            og_put_format(out, "\n%s\n", fates[fate].title);
        og_put_finding(out, self->sides[side], change->sides[side]);
    }
}

/* Returns NULL, or why the functions cannot be compared. */
static const char *compare_functions(const og_comparison *self, og_function_changes *changes)
{
    const og_profile *profiles[] = {&self->sides[0]->advice->profile,
                                    &self->sides[1]->advice->profile};
    const og_names *names[] = {&self->sides[0]->stats->dag->names,
                               &self->sides[1]->stats->dag->names};
    const char *obstacle = og_why_incomparable(profiles);
    *changes = obstacle ? (og_function_changes){0} : og_compare_functions(profiles, names);
    return obstacle;
}

typedef struct {
    const char *title;
    og_trend trend;
    bool has_callees;
} function_table;

/* That a caller of everything has grown, as main has, says nothing. */
static bool belongs_in(const function_table *table, const og_function_change *change,
                       const og_profile *new)
{
    if (!table->has_callees)
        return change->trend == table->trend;
    return change->trend == OG_STAYED && change->total_trend == table->trend &&
           change->total[1].ns < new->whole.ns / 20 * 19;
}

/* Returns whether it has a row. */
static bool put_function_table(og_writer *out, const og_analysis *new,
                               const og_function_changes *changes, function_table table)
{
    const og_names *names = &new->stats->dag->names;
    const og_function_change *rows[MAX_FUNCTIONS];
    size_t count = 0;
    size_t width = OG_NAME_WIDTH;
    OG_EACH (change, *changes) {
        if (!belongs_in(&table, change, &new->advice->profile) || count++ >= MAX_FUNCTIONS)
            continue;
        rows[count - 1] = change;
        og_fit_name(&width, names, change->name);
    }
    if (count)
        og_put_format(out, "\n%*s%18s%25s\n%-*s%9s%9s%16s%9s\n", (int)width, "",
                      table.has_callees ? "with callees" : "self time", "critical path", (int)width,
                      table.title, "old", "new", "old", "new");
    for (size_t i = 0; i < OG_MIN(count, (size_t)MAX_FUNCTIONS); i++) {
        const og_cost *costs = table.has_callees ? rows[i]->total : rows[i]->own;
        og_put_name_cell(out, names, rows[i]->name, width);
        put_change(out, og_duration, costs[0].ns, costs[1].ns);
        put_change(out, og_duration, costs[0].critical_ns, costs[1].critical_ns);
        if (rows[i]->needs_module)
            og_put_text_after(out, "  in ", og_base_name(rows[i]->modules[table.trend == OG_GREW]),
                              OG_TEXT_TERMINAL);
        og_put(out, "\n");
    }
    if (count > MAX_FUNCTIONS)
        og_put_format(out, "and %s more that changed less\n",
                      og_grouped(count - MAX_FUNCTIONS).text);
    return count;
}

static void put_functions(og_writer *out, const og_comparison *self)
{
    static const function_table tables[] = {{"functions that grew", OG_GREW, false},
                                            {"callers that grew", OG_GREW, true},
                                            {"functions that shrank", OG_SHRANK, false}};
    if (!self->sides[0]->stats->dag->has_samples && !self->sides[1]->stats->dag->has_samples)
        return;
    og_function_changes changes;
    const char *obstacle = compare_functions(self, &changes);
    bool has_rows = false;
    for (size_t i = 0; i < OG_COUNT(tables); i++)
        has_rows |= put_function_table(out, self->sides[1], &changes, tables[i]);
    if (obstacle)
        og_put_format(out, "\nFunctions are not compared, since %s.\n", obstacle);
    else if (!has_rows)
        og_put(out, "\nNo function's self time changed by more than noise.\n");
    free(changes.items);
}

void og_write_comparison(og_writer *out, const og_comparison *comparison)
{
    const og_stats *old = comparison->sides[0]->stats;
    const og_stats *new = comparison->sides[1]->stats;
    const og_row_change total = {.sides = {{"all", old->tasks, old->work_ns, old->span_ns},
                                           {"all", new->tasks, new->work_ns, new->span_ns}}};
    og_changes changes = changes_in(comparison);
    put_shapes(out, comparison->difference);
    put_elapsed(out, &old->dag->usage, &new->dag->usage);
    for (size_t fate = 0; fate < OG_COUNT(fates); fate++)
        put_findings(out, comparison, &changes, fate);
    put_functions(out, comparison);
    put_table(out, comparison, "construct", &changes.constructs, &total);
    put_table(out, comparison, "region or loop", &changes.regions, NULL);
    og_changes_free(&changes);
}

static const char *const side_keys[] = {"old", "new"};

static void put_rows_json(og_json *json, const char *key, const og_row_changes *rows)
{
    og_json_open(json, key, '[');
    OG_EACH (row, *rows) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", name_of(row));
        for (size_t i = 0; i < 2; i++) {
            if (!row->sides[i].name) {
                og_json_text(json, side_keys[i], NULL);
                continue;
            }
            og_json_open(json, side_keys[i], '{');
            og_json_text(json, "name", row->sides[i].name);
            og_json_number(json, "count", row->sides[i].count);
            og_json_number(json, "work_ns", row->sides[i].work_ns);
            og_json_number(json, "span_ns", row->sides[i].span_ns);
            og_json_close(json, '}');
        }
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static void put_function_json(og_json *json, const og_function_change *change)
{
    static const char *const trends[] = {
        [OG_GREW] = "grew", [OG_SHRANK] = "shrank", [OG_STAYED] = "stayed"};
    og_json_open(json, NULL, '{');
    og_json_text(json, "name", change->name);
    og_json_text(json, "change", trends[change->trend]);
    og_json_text(json, "total_change", trends[change->total_trend]);
    for (size_t i = 0; i < 2; i++) {
        if (!change->modules[i]) {
            og_json_text(json, side_keys[i], NULL);
            continue;
        }
        og_json_open(json, side_keys[i], '{');
        og_json_text(json, "module", change->modules[i]);
        og_json_number(json, "samples", change->own[i].samples);
        og_json_number(json, "self_ns", change->own[i].ns);
        og_json_number(json, "total_ns", change->total[i].ns);
        og_json_number(json, "critical_ns", change->total[i].critical_ns);
        og_json_number(json, "serial_ns", change->total[i].serial_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, '}');
}

static void put_functions_json(og_json *json, const og_comparison *self)
{
    og_function_changes changes;
    if (compare_functions(self, &changes))
        return;
    og_json_open(json, "functions", '[');
    OG_EACH (change, changes)
        put_function_json(json, change);
    og_json_close(json, ']');
    free(changes.items);
}

static void put_run_json(og_json *json, const char *key, const og_analysis *analysis)
{
    og_json_open(json, key, '{');
    og_json_text(json, "path", analysis->name);
    og_json_number(json, "threads", analysis->stats->dag->usage.threads);
    og_json_number(json, "elapsed_ns", analysis->stats->dag->usage.elapsed_ns);
    og_json_number(json, "tasks", analysis->stats->tasks);
    og_json_number(json, "work_ns", analysis->stats->work_ns);
    og_json_number(json, "span_ns", analysis->stats->span_ns);
    og_json_close(json, '}');
}

void og_write_comparison_json(og_writer *out, const og_comparison *comparison)
{
    og_json json = {out, .lines_to_depth = 2};
    og_changes changes = changes_in(comparison);
    og_json_open(&json, NULL, '{');
    og_json_number(&json, "version", 1);
    og_json_flag(&json, "passed", comparison->has_passed);
    og_json_flag(&json, "same_shape", !comparison->difference);
    og_json_text(&json, "difference", comparison->difference);
    for (size_t i = 0; i < 2; i++)
        put_run_json(&json, side_keys[i], comparison->sides[i]);
    og_json_open(&json, "findings", '{');
    for (size_t fate = 0; fate < OG_COUNT(fates); fate++) {
        const bool side = fates[fate].is_in[1];
        og_json_open(&json, fates[fate].key, '[');
        OG_EACH (change, changes.findings)
            if (has_fate(change, fate))
                og_put_finding_json(&json, comparison->sides[side], change->sides[side]);
        og_json_close(&json, ']');
    }
    og_json_close(&json, '}');
    put_rows_json(&json, "constructs", &changes.constructs);
    put_rows_json(&json, "regions", &changes.regions);
    put_functions_json(&json, comparison);
    og_json_close(&json, '}');
    og_changes_free(&changes);
}
