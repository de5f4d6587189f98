/* The tables of functions and of serial stretches, and the heaviest functions of anything. */
#include "analysis/constructs.h"
#include "format/stats/cells.h"
#include "format/stats/sections.h"

#include <ctype.h>

enum {
    MAX_PASTED_NAME = 50,
    MAX_ROWS = 8,
    MAX_STRETCHES = 5,
    MAX_NAME = 60
};

/* A caller that adds nothing to one callee, as main often does, would push the others down. */
static bool is_worth_a_line(const og_profile *profile, const og_function_row *row)
{
    if (row->own.ns > row->total.ns / 20)
        return row->total.ns > profile->whole.ns / 200 ||
               row->total.critical_ns > profile->whole.critical_ns / 200;
    const og_function_row *next = row + 1;
    return row->total.ns < profile->whole.ns / 20 * 19 &&
           (next == profile->functions.items + profile->functions.count ||
            next->total.ns < row->total.ns / 20 * 19 || next->total.ns > row->total.ns);
}

/* The caller frees it. */
static char *name_hottest_line(const og_names *names, const og_function_row *row)
{
    if (og_site_at(names, row->place).file == OG_NONE)
        return og_copy(og_module_of_function(names, row->function));
    return row->place == row->function ? og_copy("") : og_name_of_site(names, row->place, "");
}

void og_put_functions_text(og_writer *out, const og_analysis *analysis)
{
    const og_profile *profile = &analysis->advice->profile;
    const og_stats *stats = analysis->stats;
    const og_names *names = &stats->dag->names;
    const og_function_row *rows[MAX_ROWS];
    size_t shown = 0;
    size_t width = OG_NAME_WIDTH;
    OG_EACH (row, profile->functions) {
        if (shown == MAX_ROWS || !is_worth_a_line(profile, row))
            continue;
        rows[shown++] = row;
        og_fit_name(&width, names, og_name_of_function(names, row->function));
    }
    if (!shown)
        return;
    og_put_format(out, "\n%-*s  span    total     self   serial  hottest line\n", (int)width,
                  "function, with its callees");
    for (size_t i = 0; i < shown; i++) {
        const og_function_row *row = rows[i];
        const uint64_t times[] = {row->total.ns, row->own.ns, row->total.serial_ns};
        og_put_name_cell(out, names, og_name_of_function(names, row->function), width);
        og_put_number_cell(out, og_percent(row->total.critical_ns, stats->span_ns).text, 6);
        for (size_t j = 0; j < OG_COUNT(times); j++)
            og_put_number_cell(out, times[j] ? og_duration(times[j]).text : "-", 9);
        char *place = name_hottest_line(names, row);
        og_put(out, *place ? "  " : "");
        og_put_name(out, names, place);
        og_put(out, "\n");
        free(place);
    }
    if (profile->functions.count > shown)
        og_put_format(out, "and %s more; --json has all\n",
                      og_grouped(profile->functions.count - shown).text);
}

void og_put_heaviest(og_writer *out, const char *lead, const og_names *names,
                     const og_heaviest *heaviest)
{
    const bool has_main = heaviest->function_ns[0] > heaviest->ns / 2;
    for (uint32_t i = 0; i < OG_MIN(heaviest->count, has_main ? 1U : 2U); i++) {
        og_put_format(out, "%s%s in ", i ? " and " : lead,
                      has_main ? "mostly"
                               : og_percent(heaviest->function_ns[i], heaviest->ns).text);
        og_put_shortened(out, og_name_of_function(names, heaviest->functions[i]), MAX_NAME);
    }
}

void og_put_what_if_faster(og_writer *out, const og_names *names, uint32_t function)
{
    const char *name = og_name_of_function(names, function);
    size_t length = 0;
    bool needs_quotes = false;
    /* --what-if takes a C++ function without its parameters. */
    for (; name[length] && (!length || name[length] != '('); length++) {
        const unsigned char each = (unsigned char)name[length];
        if (length == MAX_PASTED_NAME || !isprint(each) || each == '\'' || each == '\\') {
            og_put(out, "--what-if FUNCTION=2");
            return;
        }
        needs_quotes |= !isalnum(each) && !strchr("_:.+", each);
    }
    const char *quote = needs_quotes ? "'" : "";
    og_put_format(out, "--what-if %s%.*s=2%s", quote, (int)length, name, quote);
}

void og_put_heaviest_json(og_json *json, const og_names *names, const og_heaviest *heaviest)
{
    if (!heaviest->count)
        return;
    og_json_open(json, "functions", '[');
    for (uint32_t i = 0; i < heaviest->count; i++) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", og_name_of_function(names, heaviest->functions[i]));
        og_json_number(json, "self_ns", heaviest->function_ns[i]);
        og_json_real(json, "share", og_ratio(heaviest->function_ns[i], heaviest->ns));
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

/* Without stacks, the critical path says as much. */
void og_put_stretches_text(og_writer *out, const og_analysis *analysis)
{
    const og_stretch_rows *rows = &analysis->advice->findings.stretches;
    const og_stats *stats = analysis->stats;
    if (!rows->count || !stats->dag->has_samples)
        return;
    og_put(out, "\nOne thread works alone:\n");
    for (size_t i = 0; i < OG_MIN(rows->count, (size_t)MAX_STRETCHES); i++) {
        const og_stretch_row *row = &rows->items[i];
        char *place = og_name_of_site(&stats->dag->names, row->site, "(no place)");
        og_put_number_cell(out, og_duration(row->ns).text, 9);
        og_put_number_cell(out, og_percent(row->ns, stats->span_ns).text, 5);
        og_put(out, "  ");
        og_put_name(out, &stats->dag->names, place);
        if (row->count > 1)
            og_put_counted(out, ", ", row->count, "time");
        og_put_heaviest(out, ", ", &stats->dag->names, &row->heaviest);
        og_put(out, "\n");
        free(place);
    }
}

static void put_stretches_json(og_json *json, const og_analysis *analysis)
{
    const og_names *names = &analysis->stats->dag->names;
    og_json_open(json, "serial_stretches", '[');
    OG_EACH (row, analysis->advice->findings.stretches) {
        og_writer place = {0};
        og_put_construct(&place, names, row->site);
        og_json_open(json, NULL, '{');
        og_json_text(json, "place", og_writer_text(&place));
        og_json_text(json, "bounds", row->bounds);
        og_json_number(json, "count", row->count);
        og_json_number(json, "time_ns", row->ns);
        og_put_heaviest_json(json, names, &row->heaviest);
        og_json_close(json, '}');
        og_writer_finish(&place);
    }
    og_json_close(json, ']');
}

void og_put_functions_json(og_json *json, const og_analysis *analysis, size_t max)
{
    const og_profile *profile = &analysis->advice->profile;
    const og_names *names = &analysis->stats->dag->names;
    put_stretches_json(json, analysis);
    if (!analysis->stats->dag->has_samples)
        return;
    og_json_number(json, "samples", profile->whole.samples);
    og_json_open(json, "functions", '[');
    for (size_t i = 0; i < OG_MIN(profile->functions.count, max); i++) {
        const og_function_row *row = &profile->functions.items[i];
        og_writer place = {0};
        og_put_construct(&place, names, row->place);
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", og_name_of_function(names, row->function));
        og_json_text(json, "place", og_writer_text(&place));
        og_json_text(json, "module", og_module_of_function(names, row->function));
        og_json_number(json, "samples", row->own.samples);
        og_json_number(json, "self_ns", row->own.ns);
        og_json_number(json, "total_ns", row->total.ns);
        og_json_number(json, "critical_ns", row->total.critical_ns);
        og_json_number(json, "serial_ns", row->total.serial_ns);
        og_json_close(json, '}');
        og_writer_finish(&place);
    }
    og_json_close(json, ']');
}
