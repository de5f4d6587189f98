/* The plots of scale, as SVG. Their colours are attributes, which the page's style overrides for a
 * dark screen. */
#include "format/scaling/contents.h"

#include <math.h>

enum {
    WIDTH = 600,
    HEIGHT = 440,
    LEFT = 64,
    RIGHT = WIDTH - 20,
    TOP = 34,
    BOTTOM = 310,
    LEGEND_TOP = BOTTOM + 62,
    LINE_HEIGHT = 18,
    MAX_CURVES = 7,
    MAX_RANGES = 4, /* more would hide each other */
    MAX_LABEL = 42,
    MAX_TICKS = 9
};

static const char faint[] = "#5a6474", blue[] = "#0072b2";
static const char *const colours[MAX_CURVES] = {"#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                                "#56b4e9", "#7a3db8", "#8c6d31"};

/* A value with its range. */
typedef struct {
    double cores, value, low, high;
} point;

typedef OG_ARRAY(point) points;

typedef struct {
    char *label;
    const char *colour;
    points measured, predicted;
} curve;

/* Both axes are logarithmic. */
typedef struct {
    og_writer *out;
    bool shows_times;
    double min_cores, max_cores, min_value, max_value;
    OG_ARRAY(curve) curves;
    size_t keys; /* in the legend so far */
} plot;

static double x_of(const plot *self, double cores)
{
    return LEFT + 10 +
           (RIGHT - LEFT - 20) * log(cores / self->min_cores) /
               log(self->max_cores / self->min_cores);
}

static double y_of(const plot *self, double value)
{
    const double shown = fmin(fmax(value, self->min_value), self->max_value);
    return BOTTOM -
           (BOTTOM - TOP) * log(shown / self->min_value) / log(self->max_value / self->min_value);
}

static void put_label(og_writer *out, double x, double y, const char *anchor, const char *text)
{
    og_put_format(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" fill=\"%s\">", x, y, anchor,
                  faint);
    og_put_text(out, text, OG_TEXT_XML);
    og_put(out, "</text>\n");
}

static void put_grid_line(og_writer *out, double y, const char *label)
{
    og_put_format(out, "<path class=\"grid\" stroke=\"#d9dee6\" d=\"M%d %.1fH%d\"/>\n", LEFT, y,
                  RIGHT);
    put_label(out, LEFT - 6, y + 4, "end", label);
}

static void put_key(plot *self, const char *colour, double opacity, const char *label)
{
    const size_t row = self->keys / 2;
    const double x = self->keys++ % 2 ? WIDTH / 2.0 + 10 : 20;
    const double y = LEGEND_TOP + LINE_HEIGHT * (double)row;
    og_writer shortened = {0};
    og_put_shortened(&shortened, label, MAX_LABEL);
    og_put_format(self->out,
                  "<rect x=\"%.1f\" y=\"%.1f\" width=\"11\" height=\"11\" fill=\"%s\" "
                  "fill-opacity=\"%.2f\"/>",
                  x, y - 10, colour, opacity);
    put_label(self->out, x + 17, y, "start", og_writer_text(&shortened));
    og_writer_finish(&shortened);
}

static og_snippet name_value(const plot *self, double value)
{
    if (self->shows_times)
        return og_snippet_of("%s", og_duration(og_scaled(1, value)).text);
    return og_snippet_of(value < 1000 ? "%.3g" : "%.0f", fmin(value, 1e15));
}

/* A time that is next to nothing does not stretch the axis. */
static void fit_axes(plot *self)
{
    double low = INFINITY;
    self->min_cores = INFINITY;
    OG_EACH (each, self->curves) {
        const points *both[] = {&each->measured, &each->predicted};
        for (size_t i = 0; i < OG_COUNT(both); i++) {
            OG_EACH (at, *both[i]) {
                self->min_cores = fmin(self->min_cores, at->cores);
                self->max_cores = fmax(self->max_cores, at->cores);
                self->max_value = fmax(self->max_value, at->high);
                low = fmin(low, at->value > 0 ? at->value : INFINITY);
                low = fmin(low, !self->shows_times && at->low > 0 ? at->low : INFINITY);
            }
        }
    }
    const double base = self->shows_times ? 10 : 2;
    const double top = ceil(log(fmax(self->max_value, 1)) / log(base) - 1e-9);
    const double bottom =
        fmax(floor(log(low) / log(base) + 1e-9), self->shows_times ? top - 5 : -20);
    self->max_value = pow(base, top);
    self->min_value = pow(base, fmin(bottom, top - 1));
    self->max_cores = fmax(self->max_cores, self->min_cores * 1.01);
}

static void put_axes(const plot *self)
{
    const double base = self->shows_times ? 10 : 2;
    const int steps = (int)lround(log(self->max_value / self->min_value) / log(base));
    for (int i = 0; i <= steps; i += steps / MAX_TICKS + 1) {
        const double value = self->min_value * pow(base, i);
        put_grid_line(self->out, y_of(self, value),
                      name_value(self, round(value * 1e6) / 1e6).text);
    }
    const curve *first = self->curves.items;
    const points *both[] = {&first->measured, &first->predicted};
    double last_x = -WIDTH;
    for (size_t i = 0; i < OG_COUNT(both); i++) {
        OG_EACH (at, *both[i]) {
            const og_short_text label = og_grouped((uint64_t)at->cores);
            if (x_of(self, at->cores) < last_x + 8 * (double)strlen(label.text) + 6)
                continue;
            last_x = x_of(self, at->cores);
            put_label(self->out, last_x, BOTTOM + 18, "middle", label.text);
        }
    }
}

static void put_line(const plot *self, const points *line, const char *colour, const char *dashes)
{
    og_put_format(self->out,
                  "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" "
                  "stroke-dasharray=\"%s\" points=\"",
                  colour, dashes);
    OG_EACH (at, *line)
        if (at->value > 0)
            og_put_format(self->out, "%.1f,%.1f ", x_of(self, at->cores), y_of(self, at->value));
    og_put(self->out, "\"/>\n");
}

static void put_range(const plot *self, const curve *shown)
{
    og_put_format(self->out, "<polygon class=\"range\" fill=\"%s\" fill-opacity=\"%s\" points=\"",
                  shown->colour, shown == self->curves.items ? "0.2" : "0.08");
    OG_EACH (at, shown->predicted)
        og_put_format(self->out, "%.1f,%.1f ", x_of(self, at->cores), y_of(self, at->high));
    for (size_t i = shown->predicted.count; i-- > 0;)
        og_put_format(self->out, "%.1f,%.1f ", x_of(self, shown->predicted.items[i].cores),
                      y_of(self, shown->predicted.items[i].low));
    og_put(self->out, "\"/>\n");
}

/* A browser shows the title when the pointer rests on the dot. */
static void put_dot(const plot *self, const curve *shown, const point *at, bool is_measured)
{
    const double x = x_of(self, at->cores);
    if (at->value <= 0)
        return;
    if (is_measured && at->low < at->high)
        og_put_format(self->out,
                      "<path stroke=\"%s\" d=\"M%.1f %.1fh8h-4V%.1fh-4h8\" fill=\"none\"/>",
                      shown->colour, x - 4, y_of(self, at->low), y_of(self, at->high));
    og_put_format(self->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%s\" fill=\"%s\"><title>", x,
                  y_of(self, at->value), is_measured ? "4" : "2.5", shown->colour);
    og_put_text(self->out, is_measured ? shown->label : "predicted", OG_TEXT_XML);
    og_put_format(self->out, ", on %.0f: %s", at->cores, name_value(self, at->value).text);
    if (at->low < at->high)
        og_put_format(self->out, " (%s to %s)", name_value(self, at->low).text,
                      name_value(self, at->high).text);
    og_put(self->out, "</title></circle>\n");
}

/* Frees the curves. */
static void put_curves(plot *self)
{
    OG_EACH (each, self->curves)
        if (each->predicted.count > 1 && each < self->curves.items + MAX_RANGES)
            put_range(self, each);
    OG_EACH (each, self->curves) {
        put_line(self, &each->predicted, each->colour, "5 4");
        put_line(self, &each->measured, each->colour, "none");
        OG_EACH (at, each->measured)
            put_dot(self, each, at, true);
        for (size_t i = 1; i < each->predicted.count; i++)
            put_dot(self, each, &each->predicted.items[i], false);
        put_key(self, each->colour, 1, each->label);
        OG_FREE(each->label, each->measured.items, each->predicted.items);
    }
    free(self->curves.items);
}

static point point_of(uint64_t cores, double value, double one_end, double other_end)
{
    return (point){(double)cores, value, fmin(value, fmin(one_end, other_end)),
                   fmax(value, fmax(one_end, other_end))};
}

/* As a time or as a speed-up, whichever the plot shows. */
static curve curve_of_run(const plot *self, const og_scaling *scaling)
{
    const og_series *series = scaling->series;
    curve found = {og_copy(self->shows_times ? "the whole run" : "measured"), .colour = blue};
    OG_EACH (size, series->sizes) {
        const uint64_t ns[] = {size->median->elapsed_ns,
                               series->runs.items[size->runs.items[0]].elapsed_ns,
                               series->runs.items[OG_LAST(size->runs)].elapsed_ns};
        double values[OG_COUNT(ns)];
        for (size_t i = 0; i < OG_COUNT(ns); i++)
            values[i] = self->shows_times ? (double)ns[i] : size->speedup * og_ratio(ns[0], ns[i]);
        OG_PUSH(found.measured, point_of(size->cores, values[0], values[1], values[2]));
    }
    OG_PUSH(found.predicted, OG_LAST(found.measured));
    OG_EACH (each, scaling->forecasts) {
        double values[OG_OUTLOOK_COUNT];
        for (size_t i = 0; i < OG_OUTLOOK_COUNT; i++)
            values[i] = self->shows_times ? (double)each->ns[i] : each->speedups[i];
        if (each->cores > OG_LAST(series->sizes).cores)
            OG_PUSH(found.predicted, point_of(each->cores, values[OG_LIKELY], values[OG_AT_BEST],
                                              values[OG_AT_WORST]));
    }
    return found;
}

static void draw_speedup(plot *self, const og_scaling *scaling)
{
    OG_PUSH(self->curves, curve_of_run(self, scaling));
    fit_axes(self);
    /* The ideal leaves the plot at its top. */
    self->max_value = fmax(self->max_value, 2);
    const double ideal = fmin(self->max_cores / self->min_cores, self->max_value);
    put_axes(self);
    og_put_format(self->out,
                  "<path class=\"ideal\" stroke=\"%s\" stroke-dasharray=\"4 4\" "
                  "d=\"M%.1f %.1fL%.1f %.1f\"/>\n",
                  faint, x_of(self, self->min_cores), y_of(self, 1),
                  x_of(self, self->min_cores * ideal), y_of(self, ideal));
    put_curves(self);
    put_key(self, blue, 0.25, "predicted (dashed), with its range");
    put_key(self, faint, 0.7, "ideal (thin line)");
}

static curve curve_of_row(const og_scaling *scaling, const og_series_row *row, bool is_function)
{
    const og_series *series = scaling->series;
    curve found = {.label = og_label_of_row(row, is_function)};
    OG_EACH (size, series->sizes) {
        const og_spread_of_runs spread = og_over_repeats(size, row, OG_TIME_NS);
        const double added = (double)(og_time_of_row(size, row) - spread.median);
        OG_PUSH(found.measured,
                point_of(size->cores, (double)spread.median + added, (double)spread.least + added,
                         (double)spread.most + added));
    }
    if (is_function)
        return found;
    const ptrdiff_t index = row - series->constructs.rows.items;
    OG_PUSH(found.predicted, OG_LAST(found.measured));
    OG_EACH (each, scaling->forecasts)
        if (each->construct_ns[OG_LIKELY] && each->construct_ns[OG_LIKELY][index])
            OG_PUSH(found.predicted,
                    point_of(each->cores, (double)each->construct_ns[OG_LIKELY][index],
                             (double)each->construct_ns[OG_AT_BEST][index],
                             (double)each->construct_ns[OG_AT_WORST][index]));
    return found;
}

static void draw_rows(plot *self, const og_scaling *scaling, bool are_functions)
{
    const og_ranking rows = og_notable_rows(scaling->series, are_functions, MAX_CURVES);
    self->shows_times = true;
    OG_PUSH(self->curves, curve_of_run(self, scaling));
    if (are_functions)
        self->curves.items[0].predicted.count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        OG_PUSH(self->curves, curve_of_row(scaling, rows.items[i].row, are_functions));
        OG_LAST(self->curves).colour = colours[i];
    }
    free(rows.items);
    fit_axes(self);
    put_axes(self);
    put_curves(self);
}

/* Returns the top of the bar. */
static double put_bar(og_writer *out, const double x[2], double bottom, double height,
                      const og_loss_look *look, double share)
{
    og_put_format(out,
                  "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\">"
                  "<title>%s: %.0f%%</title></rect>\n",
                  x[0], bottom - height, x[1] - x[0], height, look->colour, look->words,
                  100 * share);
    return bottom - height;
}

/* A loss below 0 has no bar, so the others are shrunk to leave the right sum. */
static void draw_efficiency(plot *self, const og_series *series)
{
    static const og_loss_look kept = {"", "efficiency", blue};
    double top = 1;
    OG_EACH (size, series->sizes)
        top = fmax(top, ceil(size->efficiency - 0.02));
    const double unit = (BOTTOM - TOP) / top;
    for (int i = 0; i <= 4; i++)
        put_grid_line(self->out, BOTTOM - unit * top * i / 4,
                      og_snippet_of("%.0f%%", fmin(25 * top * i, 1e15)).text);
    const double step = (RIGHT - LEFT) / (double)series->sizes.count;
    OG_EACH (size, series->sizes) {
        const double middle = LEFT + step * ((double)(size - series->sizes.items) + 0.5);
        const double x[] = {middle - fmin(step * 0.35, 40), middle + fmin(step * 0.35, 40)};
        double losses = 0;
        for (size_t i = 0; i < OG_LOSS_COUNT; i++)
            losses += fmax(size->lost[i], 0);
        double y = put_bar(self->out, x, BOTTOM, unit * fmin(size->efficiency, top), &kept,
                           size->efficiency);
        for (size_t i = 0; i < OG_LOSS_COUNT && size->efficiency < 1; i++)
            if (size->lost[i] > 0)
                y = put_bar(self->out, x, y, unit * (1 - size->efficiency) * size->lost[i] / losses,
                            &og_loss_looks[i], size->lost[i]);
        put_label(self->out, middle, BOTTOM + 18, "middle", og_grouped(size->cores).text);
    }
    put_key(self, kept.colour, 1, kept.words);
    for (size_t i = 0; i < OG_LOSS_COUNT; i++)
        put_key(self, og_loss_looks[i].colour, 1, og_loss_looks[i].words);
}

bool og_has_plot(const og_scaling *scaling, og_plot_kind kind)
{
    if (kind != OG_FUNCTION_PLOT)
        return true;
    const og_ranking rows = og_notable_rows(scaling->series, true, 1);
    free(rows.items);
    return rows.count;
}

void og_put_plot(og_writer *out, const og_scaling *scaling, og_plot_kind kind)
{
    static const char *const titles[OG_PLOT_COUNT] = {
        "Speed-up", "Efficiency, and where the rest went",
        "Time of each construct; dashed where predicted", "Self time of each function"};
    plot self = {.out = out};
    og_put_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" role=\"img\" "
                  "aria-label=\"%s\">\n<g font-weight=\"bold\">",
                  WIDTH, HEIGHT, WIDTH, HEIGHT, titles[kind]);
    put_label(out, LEFT, 18, "start", titles[kind]);
    og_put(out, "</g>\n");
    put_label(out, (LEFT + RIGHT) / 2.0, BOTTOM + 36, "middle", "cores");
    if (kind == OG_SPEEDUP_PLOT)
        draw_speedup(&self, scaling);
    else if (kind == OG_EFFICIENCY_PLOT)
        draw_efficiency(&self, scaling->series);
    else
        draw_rows(&self, scaling, kind == OG_FUNCTION_PLOT);
    og_put(out, "</svg>\n");
}

/* Writes the text in lines across the picture, and returns how many those are. */
static int put_paragraph(og_writer *out, int first_line, const char *text)
{
    enum {
        MAX_BYTES = 170
    };
    int lines = 0;
    for (; *text; lines++) {
        size_t length = strlen(text);
        for (size_t i = MAX_BYTES; length > MAX_BYTES && i > 0; i--)
            length = text[i] == ' ' ? i : length;
        char *line = og_format("%.*s", (int)length, text);
        put_label(out, 20, (first_line + lines + 1.3) * LINE_HEIGHT, "start", line);
        free(line);
        text += length + (text[length] == ' ');
    }
    return lines;
}

/* The warnings come along, since the picture may be passed on alone. */
void og_write_scaling_svg(og_writer *out, const og_scaling *scaling)
{
    og_writer head = {0};
    og_strings warnings = og_list_scaling_warnings(scaling);
    char *summary = og_sum_up_scaling(scaling);
    int lines = put_paragraph(&head, 0, summary);
    OG_EACH (warning, warnings)
        lines += put_paragraph(&head, lines, *warning);
    const int top = (lines + 1) * LINE_HEIGHT;
    og_put_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s",
                  2 * WIDTH, top + 2 * HEIGHT, 2 * WIDTH, top + 2 * HEIGHT, og_writer_text(&head));
    for (int kind = 0; kind < OG_PLOT_COUNT; kind++) {
        if (!og_has_plot(scaling, (og_plot_kind)kind))
            continue;
        og_put_format(out, "<g transform=\"translate(%d %d)\">", kind % 2 * WIDTH,
                      top + kind / 2 * HEIGHT);
        og_put_plot(out, scaling, (og_plot_kind)kind);
        og_put(out, "</g>\n");
    }
    og_put(out, "</svg>\n");
    og_strings_free(&warnings);
    og_writer_finish(&head);
    free(summary);
}
