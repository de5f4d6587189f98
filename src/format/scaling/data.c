/* The answer of scale as JSON and CSV. */
#include "format/scaling/contents.h"
#include "format/stats/cells.h"
#include "format/stats/sections.h"

#include <inttypes.h>

static void put_size(og_json *json, const og_series *series, const og_size *size)
{
    const og_series_run *run = size->median;
    og_json_open(json, NULL, '{');
    og_json_text(json, "path", run->path);
    og_json_number(json, "processes", run->processes);
    og_json_number(json, "threads", run->threads);
    og_json_number(json, "cores", size->cores);
    og_json_number(json, "elapsed_ns", run->elapsed_ns);
    og_json_number(json, "work_ns", run->work_ns);
    og_json_real(json, "speedup", size->speedup);
    og_json_real(json, "efficiency", size->efficiency);
    og_json_open(json, "lost", '{');
    for (size_t i = 0; i < OG_LOSS_COUNT; i++)
        og_json_real(json, og_loss_looks[i].key, size->lost[i]);
    og_json_close(json, '}');
    og_json_number(json, "set_up_ns", run->set_up_ns);
    og_json_number(json, "load_ns", run->load_ns);
    og_json_number(json, "tracer_ns", og_tracer_ns(size));
    if (size->alone_ns)
        og_json_number(json, "unrecorded_ns", size->alone_ns);
    og_json_real(json, "spread", og_spread_of(series, size));
    og_json_open(json, "repeats", '[');
    OG_EACH (index, size->runs) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "path", series->runs.items[*index].path);
        og_json_number(json, "elapsed_ns", series->runs.items[*index].elapsed_ns);
        og_json_number(json, "work_ns", series->runs.items[*index].work_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    og_json_close(json, '}');
}

static void put_measure(og_json *json, const char *key, const og_series *series,
                        const og_series_row *row, og_measure measure)
{
    og_json_open(json, key, '[');
    OG_EACH (size, series->sizes)
        og_json_number(json, NULL,
                       measure == OG_TIME_NS ? og_time_of_row(size, row)
                                             : og_median_of(size, row, measure));
    og_json_close(json, ']');
}

static void put_rows(og_json *json, const og_series *series, bool are_functions)
{
    const og_ranking rows = are_functions ? og_rank_functions(series) : og_rank_constructs(series);
    og_json_open(json, are_functions ? "functions" : "constructs", '[');
    OG_EACH (each, rows) {
        const og_series_row *row = each->row;
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", row->name);
        og_json_text(json, "place", row->place);
        if (are_functions) {
            og_json_text(json, "module", row->module);
            put_measure(json, "self_ns", series, row, OG_WORK_NS);
            put_measure(json, "total_ns", series, row, OG_TOTAL_NS);
        } else {
            og_json_text(json, "kind", og_part_kind_names[row->kind]);
            og_json_strings(json, "callers", &row->callers);
            put_measure(json, "work_ns", series, row, OG_WORK_NS);
        }
        put_measure(json, "time_ns", series, row, OG_TIME_NS);
        og_json_number(json, "lost_ns", each->lost_ns);
        og_json_number(json, "scales_to", each->scales_to);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    free(rows.items);
}

static void put_forecast(og_json *json, const og_forecast *forecast)
{
    og_json_open(json, NULL, '{');
    og_json_number(json, "cores", forecast->cores);
    og_json_number(json, "time_ns", forecast->ns[OG_LIKELY]);
    og_json_real(json, "speedup", forecast->speedups[OG_LIKELY]);
    og_json_number(json, "min_time_ns", forecast->ns[OG_AT_BEST]);
    og_json_number(json, "max_time_ns", forecast->ns[OG_AT_WORST]);
    og_json_real(json, "min_speedup", forecast->speedups[OG_AT_WORST]);
    og_json_real(json, "max_speedup", forecast->speedups[OG_AT_BEST]);
    og_json_number(json, "set_up_ns", forecast->set_up_ns[OG_LIKELY]);
    og_json_number(json, "min_set_up_ns", forecast->set_up_ns[OG_AT_BEST]);
    og_json_number(json, "max_set_up_ns", forecast->set_up_ns[OG_AT_WORST]);
    og_json_close(json, '}');
}

void og_write_scaling_json(og_writer *out, const og_scaling *scaling)
{
    og_json *json = &(og_json){out, .lines_to_depth = 2};
    og_json_open(json, NULL, '{');
    og_json_number(json, "version", 1);
    og_json_flag(json, "weak", scaling->series->is_weak);
    og_json_open(json, "runs", '[');
    OG_EACH (size, scaling->series->sizes)
        put_size(json, scaling->series, size);
    og_json_close(json, ']');
    put_rows(json, scaling->series, false);
    put_rows(json, scaling->series, true);
    og_json_open(json, "findings", '[');
    OG_EACH (finding, scaling->largest->advice->findings.list)
        og_put_finding_json(json, scaling->largest, finding);
    og_json_close(json, ']');
    og_json_open(json, "predicted", '[');
    OG_EACH (forecast, scaling->forecasts)
        put_forecast(json, forecast);
    og_json_close(json, ']');
    og_strings warnings = og_list_scaling_warnings(scaling);
    og_strings notes = og_list_scaling_notes(scaling);
    og_json_strings(json, "warnings", &warnings);
    /* A script that only shows the notes must not miss what spoils the figures. */
    OG_EACH (note, notes)
        og_strings_add(&warnings, "%s", *note);
    og_json_strings(json, "notes", &warnings);
    og_strings_free(&warnings);
    og_strings_free(&notes);
    og_json_close(json, '}');
}

static void write_sizes(og_writer *out, const og_series *series)
{
    og_put(out, "cores,processes,threads,elapsed_ns,work_ns,speedup,efficiency,repeats,spread");
    for (size_t i = 0; i < OG_LOSS_COUNT; i++)
        og_put_format(out, ",lost_%s", og_loss_looks[i].key);
    og_put(out, ",path\n");
    OG_EACH (size, series->sizes) {
        const og_series_run *run = size->median;
        og_put_format(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, size->cores,
                      run->processes, run->threads, run->elapsed_ns, run->work_ns);
        og_put_format(out, ",%.4f,%.4f,%zu,%.4f", size->speedup, size->efficiency, size->runs.count,
                      og_spread_of(series, size));
        for (size_t i = 0; i < OG_LOSS_COUNT; i++)
            og_put_format(out, ",%.4f", size->lost[i]);
        og_put_csv_cell(out, run->path);
        og_put(out, "\n");
    }
}

/* A line for each row and size. */
static void write_rows(og_writer *out, const og_series *series, bool are_functions)
{
    const og_ranking rows = are_functions ? og_rank_functions(series) : og_rank_constructs(series);
    og_put(out, are_functions ? "cores,name,place,module,time_ns,self_ns,total_ns\n"
                              : "cores,name,place,kind,time_ns,work_ns\n");
    OG_EACH (each, rows) {
        const og_series_row *row = each->row;
        OG_EACH (size, series->sizes) {
            og_put_number(out, size->cores);
            og_put_csv_cell(out, row->name);
            og_put_csv_cell(out, row->place);
            og_put_csv_cell(out, are_functions ? row->module : og_part_kind_names[row->kind]);
            og_put_number_after(out, ",", og_time_of_row(size, row));
            og_put_number_after(out, ",", og_median_of(size, row, OG_WORK_NS));
            if (are_functions)
                og_put_number_after(out, ",", og_median_of(size, row, OG_TOTAL_NS));
            og_put(out, "\n");
        }
    }
    free(rows.items);
}

static void write_forecasts(og_writer *out, const og_forecasts *forecasts)
{
    og_put(out, "cores,time_ns,min_time_ns,max_time_ns,speedup,min_speedup,max_speedup\n");
    OG_EACH (each, *forecasts)
        og_put_format(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%.4f,%.4f,%.4f\n",
                      each->cores, each->ns[OG_LIKELY], each->ns[OG_AT_BEST], each->ns[OG_AT_WORST],
                      each->speedups[OG_LIKELY], each->speedups[OG_AT_WORST],
                      each->speedups[OG_AT_BEST]);
}

void og_write_scaling_csv(og_writer *out, const og_scaling *scaling, og_scaling_rows rows)
{
    if (rows == OG_RUN_ROWS)
        write_sizes(out, scaling->series);
    else if (rows == OG_PREDICTED_ROWS)
        write_forecasts(out, &scaling->forecasts);
    else
        write_rows(out, scaling->series, rows == OG_FUNCTION_ROWS);
}
