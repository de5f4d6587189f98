#include "format/graph/yed.h"

#include "base/text.h"

const char og_yed_namespaces[] = " xmlns:y=\"http://www.yworks.com/xml/graphml\""
                                 " xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\""
                                 " xsi:schemaLocation=\"http://graphml.graphdrawing.org/xmlns"
                                 " http://www.yworks.com/xml/schema/graphml/1.1/ygraphml.xsd\"";

const char og_yed_keys[] =
    "<key id=\"node_graphics\" for=\"node\" yfiles.type=\"nodegraphics\"/>\n"
    "<key id=\"edge_graphics\" for=\"edge\" yfiles.type=\"edgegraphics\"/>\n";

static inline void put_between(og_writer *out, const char *lead, const char *value)
{
    og_put(out, lead);
    og_put(out, value);
}

static void put_geometry(og_writer *out, const og_box *box)
{
    og_put_number_after(out, "<y:Geometry x=\"", box->x);
    og_put_number_after(out, "\" y=\"", box->y);
    og_put_number_after(out, "\" width=\"", box->width);
    og_put_number_after(out, "\" height=\"", box->height);
    og_put(out, "\"/>");
}

/* yEd reads a label that starts with <html> as markup, unless something comes first. */
static void put_label_text(og_writer *out, const char *label)
{
    if (label[0] == '<')
        og_put(out, "\u200B");
    og_put_text(out, label, OG_TEXT_XML);
    og_put(out, "</y:NodeLabel>");
}

/* Labels beside the first, which stays the attribute `label`, since networkx reads it as that. */
static void put_remarks(og_writer *out, og_remarks *remarks)
{
    og_writer *findings = &remarks->texts[OG_REMARK_FINDING];
    char *below = og_format("%s%s%s", og_writer_text(&remarks->texts[OG_REMARK_PLACE]),
                            og_writer_text(&remarks->texts[OG_REMARK_CODE]),
                            og_writer_text(&remarks->texts[OG_REMARK_WAITS]));
    if (remarks->tier) {
        og_put_format(out,
                      "<y:NodeLabel modelName=\"internal\" modelPosition=\"tr\" "
                      "fontStyle=\"bold\" fontSize=\"%u\">",
                      og_tiers[remarks->tier].share_points);
        put_label_text(out, remarks->share.text);
    }
    if (*below) {
        below[strlen(below) - 1] = '\0';
        og_put(out, "<y:NodeLabel modelName=\"internal\" modelPosition=\"bl\" alignment=\"left\" "
                    "fontStyle=\"bold\">");
        put_label_text(out, below);
    }
    if (findings->count) {
        findings->count--;
        og_put(out, "<y:NodeLabel modelName=\"eight_pos\" modelPosition=\"se\" fontStyle=\"bold\" "
                    "textColor=\"#FFFFFF\" backgroundColor=\"" OG_FINDING_COLOUR "\">");
        put_label_text(out, og_writer_text(findings));
    }
    free(below);
}

void og_put_yed_node(og_writer *out, const og_palette *palette, const og_view_node *shown,
                     const og_box *box, const char *label)
{
    og_remarks remarks = {0};
    const bool has_remarks = og_find_remarks(&remarks, &palette->emphasis, shown);
    const og_node_style style = og_style_of(palette, shown);
    og_put(out, "<data key=\"node_graphics\"><y:ShapeNode>");
    put_geometry(out, box);
    put_between(out, "<y:Fill color=\"", style.fill);
    put_between(out, "\"/><y:BorderStyle color=\"", style.border);
    put_between(out, "\" type=\"", shown->node.is_incomplete ? "dashed" : "line");
    put_between(out, "\" width=\"", shown->is_critical ? "3.0" : "1.0");
    og_put(out, "\"/><y:NodeLabel");
    og_put(out,
           has_remarks ? " modelName=\"internal\" modelPosition=\"tl\" alignment=\"left\">" : ">");
    put_label_text(out, label);
    if (has_remarks) {
        put_remarks(out, &remarks);
        og_remarks_free(&remarks);
    }
    put_between(out, "<y:Shape type=\"",
                has_remarks && style.outline == OG_POLYGON ? "roundrectangle" : style.yed_shape);
    og_put(out, "\"/></y:ShapeNode></data>");
}

void og_put_yed_edge(og_writer *out, const og_view_edge *edge)
{
    const og_edge_style *style = &og_edge_styles[edge->kind];
    og_put(out, "<data key=\"edge_graphics\"><y:PolyLineEdge>"
                "<y:Path sx=\"0\" sy=\"0\" tx=\"0\" ty=\"0\"/>");
    put_between(out, "<y:LineStyle color=\"", style->colour);
    put_between(out, "\" type=\"", style->yed_line);
    put_between(out, "\" width=\"", edge->is_critical ? "3.0" : "1.0");
    put_between(out, "\"/><y:Arrows source=\"none\" target=\"", style->yed_arrow);
    og_put(out, "\"/><y:BendStyle smoothed=\"false\"/></y:PolyLineEdge></data>");
}

static void put_group_style(og_writer *out, const og_box *box, const char *label, bool is_closed)
{
    og_put(out, "<y:GroupNode>");
    put_geometry(out, box);
    og_put_format(
        out,
        "<y:Fill color=\"%s\"/><y:BorderStyle color=\"#3B4B9B\" type=\"line\" width=\"1.0\"/>"
        "<y:NodeLabel modelName=\"internal\" modelPosition=\"%s\">",
        is_closed ? "#D5DBF2" : "#F7F8FC", is_closed ? "c" : "t");
    put_label_text(out, label);
    og_put_format(out,
                  "<y:Shape type=\"roundrectangle\"/><y:State closed=\"%s\" "
                  "innerGraphDisplayEnabled=\"false\"/>"
                  "<y:Insets bottom=\"6\" left=\"6\" right=\"6\" top=\"6\"/></y:GroupNode>",
                  is_closed ? "true" : "false");
}

void og_put_yed_group(og_writer *out, const og_box *whole, const og_box *first, const char *label,
                      bool is_closed)
{
    og_put_format(out,
                  "<data key=\"node_graphics\"><y:ProxyAutoBoundsNode><y:Realizers active=\"%d\">",
                  is_closed);
    put_group_style(out, whole, label, false);
    put_group_style(out, first, label, true);
    og_put(out, "</y:Realizers></y:ProxyAutoBoundsNode></data>");
}
