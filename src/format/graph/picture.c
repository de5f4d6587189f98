/* SVG, PNG and PDF, which Graphviz draws. */
#include "base/text.h"
#include "format/graph/dot.h"
#include "view/attributes.h"

static void put_tooltip(og_writer *out, const og_node_values *described)
{
    for (og_node_attribute i = 0; i < OG_NODE_ATTRIBUTE_COUNT; i++) {
        const char *name = og_node_attributes[i].name;
        const og_value *value = &described->values[i];
        if (!og_has_value(described->present, i) || i == OG_ATTR_LABEL)
            continue;
        const bool is_time = og_ends_with(name, "_ns");
        og_put(out, i ? "&#10;" : "");
        og_put_bytes(out, name, strlen(name) - (is_time ? strlen("_ns") : 0));
        if (is_time)
            og_put_format(out, ": %s", og_duration(value->number).text);
        else if (value->text)
            og_put_text_after(out, ": ", value->text, OG_TEXT_XML);
        else
            og_put_number_after(out, ": ", value->number);
    }
}

/* Graphviz unescapes a tooltip twice, and may leave an entity that breaks the SVG. So Graphviz gets
 * only a placeholder with the node's number, which is replaced here. */
static void put_with_tooltips(og_writer *out, const og_view *view, const char *svg)
{
    static const char placeholder[] = "title=\"tooltip:";
    og_node_values described = {0};
    for (const char *found = strstr(svg, placeholder); found; found = strstr(svg, placeholder)) {
        char *end = NULL;
        const size_t index = strtoul(found + strlen(placeholder), &end, 10);
        og_put_bytes(out, svg, (size_t)(found - svg) + strlen("title=\""));
        if (index < og_view_size(view)) {
            og_describe_node(&described, view, (uint32_t)index);
            put_tooltip(out, &described);
        }
        svg = end;
    }
    og_put(out, svg);
    og_node_values_free(&described);
}

static og_draw_status write_picture(og_writer *out, const og_document *document)
{
    const bool is_svg = !document->format->is_binary;
    og_style_options style = document->style;
    style.has_placeholders = is_svg;
    const og_dot_writer dot_writer = og_dot_writer_for(&style);
    const og_render_request request = {&document->picture, &dot_writer, document->format->name};
    og_isolated_job job = og_render_job(&request);
    og_run_isolated(&job, 1, dot_writer.seconds);
    if (job.outcome == OG_DRAWN && is_svg)
        put_with_tooltips(out, document->picture.view, og_writer_text(&job.result));
    else if (job.outcome == OG_DRAWN)
        og_put_block(out, job.result.bytes, job.result.count);
    og_writer_finish(&job.result);
    return job.outcome;
}

const og_output_format og_svg_format = {"svg", "svg", OG_SHOWS_PICTURE, .needs_graphviz = true,
                                        .write = write_picture};
const og_output_format og_png_format = {"png",
                                        "png",
                                        OG_SHOWS_PICTURE,
                                        .is_binary = true,
                                        .needs_graphviz = true,
                                        .write = write_picture};
const og_output_format og_pdf_format = {"pdf",
                                        "pdf",
                                        OG_SHOWS_PICTURE,
                                        .is_binary = true,
                                        .needs_graphviz = true,
                                        .write = write_picture};
