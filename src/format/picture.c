#include "base/text.h"
#include "format/attributes.h"
#include "format/graphviz.h"

typedef struct {
    const og_graph *graph;
    og_look look;
    const char *format;
} request;

static void put_tooltip(og_writer *out, const og_node_values *described)
{
    for (og_node_attribute i = 0; i < OG_NODE_ATTRIBUTE_COUNT; i++) {
        const og_value *value = &described->values[i];
        const char *name = og_node_attributes[i].name;
        if (!value->is_set || i == OG_ATTR_LABEL)
            continue;
        const bool is_time = og_ends_with(name, "_ns");
        og_put_format(out, "%s%.*s: ", i ? "&#10;" : "", (int)strlen(name) - 3 * is_time, name);
        if (value->text)
            og_put_text(out, value->text, OG_TEXT_XML);
        else if (is_time)
            og_put(out, og_duration(value->number).text);
        else
            og_put_number(out, value->number);
    }
}

/* Graphviz unescapes a tooltip twice and may leave an entity that breaks the SVG. So it gets only
 * a mark with the node's number, which is replaced here. */
static void put_with_tooltips(og_writer *out, const og_graph *graph, const char *svg)
{
    static const char mark[] = "title=\"tooltip:";
    og_node_values values = {0};
    for (const char *found = strstr(svg, mark); found; found = strstr(svg, mark)) {
        char *end = NULL;
        const size_t index = strtoul(found + strlen(mark), &end, 10);
        og_put_bytes(out, svg, (size_t)(found - svg) + strlen("title=\""));
        if (index < graph->nodes.count) {
            og_describe_node(&values, graph, index);
            put_tooltip(out, &values);
        }
        svg = end;
    }
    og_put(out, svg);
    og_node_values_free(&values);
}

static bool draw(const void *data, og_writer *out)
{
    const request *asked = data;
    return og_render(out, asked->graph, &asked->look, asked->format);
}

og_drawing og_write_picture(og_writer *out, const og_graph *graph, const og_look *look,
                            const char *format)
{
    request asked = {graph, *look, format};
    asked.look.marks_tooltips = strcmp(format, "svg") == 0 && !look->has_no_tooltips;
    og_writer picture = {0};
    const og_drawing outcome = og_run_isolated(draw, &asked, look->layout_seconds, &picture);
    if (outcome == OG_DRAWN && asked.look.marks_tooltips)
        put_with_tooltips(out, graph, og_writer_text(&picture));
    else if (outcome == OG_DRAWN)
        og_put_bytes(out, picture.bytes, picture.count);
    og_writer_finish(&picture);
    return outcome;
}
