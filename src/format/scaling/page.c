/* The answer of scale as one HTML page. It has the report's look, and no script. */
#include "format/scaling/contents.h"
#include "format/stats/sections.h"

extern const unsigned char og_embedded_report_css[];

enum {
    MAX_ROWS = 40
};

static void put_element(og_writer *out, const char *tag, const char *text)
{
    og_put_format(out, "<%s>", tag);
    og_put_text(out, text, OG_TEXT_XML);
    og_put_format(out, "</%s>", tag);
}

/* Frees the items. */
static void put_list(og_writer *out, const char *attributes, og_strings items)
{
    og_put_format(out, "<ul %s>", attributes);
    OG_EACH (item, items)
        put_element(out, "li", *item);
    og_put(out, "</ul>\n");
    og_strings_free(&items);
}

static void put_table(og_writer *out, const og_scaling *scaling, og_table_kind kind)
{
    og_text_table table = og_make_table(scaling, kind, MAX_ROWS);
    if (!table.cells.count)
        return;
    og_put_format(out, "<h3>%s</h3><div class=\"scrolls\"><table>\n", table.title);
    for (size_t i = 0; i < table.cells.count; i++) {
        og_put(out, i % table.columns ? "" : "<tr>");
        put_element(out, i < table.columns ? "th" : "td", table.cells.items[i]);
        og_put(out, (i + 1) % table.columns ? "" : "</tr>\n");
    }
    og_put(out, "</table></div>\n");
    og_strings_free(&table.cells);
}

static void begin_section(og_writer *out, const og_scaling *scaling, const char *title,
                          og_plot_kind plot)
{
    og_put_format(out, "<section><h2>%s</h2><div class=\"columns\"><figure>", title);
    og_put_plot(out, scaling, plot);
    og_put(out, "</figure><div>\n");
}

static void put_findings(og_writer *out, const og_scaling *scaling)
{
    og_strings findings = {0};
    OG_EACH (finding, scaling->largest->advice->findings.list)
        OG_PUSH(findings, og_describe_finding(scaling->largest, finding));
    if (findings.count)
        og_put_format(out, "<h2>What to change, on %s cores</h2>\n",
                      og_grouped(OG_LAST(scaling->series->sizes).cores).text);
    put_list(out, "id=\"advice\"", findings);
}

void og_write_scaling_html(og_writer *out, const og_scaling *scaling)
{
    static const struct {
        const char *title;
        og_plot_kind plot;
        og_table_kind table;
    } sections[] = {{"Speed-up", OG_SPEEDUP_PLOT, OG_RUN_TABLE},
                    {"Efficiency", OG_EFFICIENCY_PLOT, OG_LOSS_TABLE},
                    {"Constructs", OG_CONSTRUCT_PLOT, OG_CONSTRUCT_TABLE},
                    {"Functions", OG_FUNCTION_PLOT, OG_FUNCTION_TABLE}};
    const og_series_run *run = OG_LAST(scaling->series->sizes).median;
    char *title = og_format("Scaling of %s", og_text_or(run->command, run->path));
    char *summary = og_sum_up_scaling(scaling);
    og_put(out,
           "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; img-src data:\">\n<link rel=\"icon\" href=\"data:,\">\n");
    put_element(out, "title", title);
    og_put_format(out,
                  "\n<style>%sfigure svg { height: auto; }\n.columns > div { min-width: 0; }\n"
                  "td:first-child { min-width: 4rem; overflow-wrap: anywhere; }"
                  "</style></head>\n<body><header>",
                  (const char *)og_embedded_report_css);
    put_element(out, "h1", title);
    put_element(out, "p", summary);
    og_put(out, "</header><main>\n");
    put_list(out, "id=\"warnings\"", og_list_scaling_warnings(scaling));
    put_findings(out, scaling);
    for (size_t i = 0; i < OG_COUNT(sections); i++) {
        if (!og_has_plot(scaling, sections[i].plot))
            continue;
        begin_section(out, scaling, sections[i].title, sections[i].plot);
        put_table(out, scaling, sections[i].table);
        if (sections[i].plot == OG_SPEEDUP_PLOT)
            put_table(out, scaling, OG_FORECAST_TABLE);
        og_put(out, "</div></div></section>\n");
    }
    og_put(out, "<h2>Notes</h2>\n");
    put_list(out, "class=\"hint\"", og_list_scaling_notes(scaling));
    og_put(out, "</main></body></html>\n");
    OG_FREE(title, summary);
}
