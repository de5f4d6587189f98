/* The label that a node is drawn with: its words on the left, and its share on the right. */
#include "format/graph/dot.h"
#include "format/graph/html_label.h"
#include "view/labels.h"

#include <ctype.h>

enum {
    MAX_JOINED_LENGTH = 72
};

/* Joins neighbouring lines while they stay short, but not a count to a line's number. */
static void join_lines(og_writer *out, const char *text, const char *separator)
{
    for (size_t column = 0; *text; text += *text == '\n') {
        const size_t length = strcspn(text, "\n");
        const bool breaks = !separator || column + length > MAX_JOINED_LENGTH ||
                            (*separator == ' ' && isdigit((unsigned char)*text));
        if (column)
            og_put(out, breaks ? "\n" : separator);
        column = (breaks ? 0 : column) + length;
        og_put_bytes(out, text, length);
        text += length;
    }
}

static void put_row(og_writer *out, const char *cell, const char *colour, unsigned points,
                    og_writer *text)
{
    if (!text->count)
        return;
    og_put_format(out, "<tr><td align=\"left\"%s><font color=\"%s\" point-size=\"%u\"><b>", cell,
                  colour, points);
    og_put_html(out, og_writer_text(text));
    og_put(out, "</b></font></td></tr>");
}

static void put_remarks(og_writer *out, og_remarks *remarks)
{
    put_row(out, "", "black", og_tiers[remarks->tier].name_points, &remarks->texts[OG_REMARK_CODE]);
    put_row(out, "", OG_WAIT_COLOUR, 14, &remarks->texts[OG_REMARK_WAITS]);
    put_row(out, " bgcolor=\"" OG_FINDING_COLOUR "\" cellpadding=\"3\"", "white", 14,
            &remarks->texts[OG_REMARK_FINDING]);
}

static void put_words(og_writer *out, const og_view *view, const og_drawn_label *label)
{
    const og_view_node *shown = label->shown;
    const bool is_wide = label->is_wide;
    og_writer *place = &label->remarks->texts[OG_REMARK_PLACE];
    og_writer title = {0};
    og_writer amounts = {0};
    og_writer words = {0};
    og_put_title(&title, view, shown);
    if (place->count)
        og_put_format(&title, "%s%s", title.count ? "\n" : "", og_writer_text(place));
    og_put_amounts(&amounts, shown);
    join_lines(&words, og_writer_text(&title), is_wide ? " " : NULL);
    if (title.count && amounts.count)
        og_put(&words, "\n");
    join_lines(&words, og_writer_text(&amounts), is_wide ? ", " : NULL);
    og_put_html(out, og_writer_text(&words));
    og_writer_finish(&title);
    og_writer_finish(&amounts);
    og_writer_finish(&words);
}

void og_put_drawn_label(og_writer *out, const og_view *view, const og_drawn_label *label)
{
    og_remarks *remarks = label->remarks;
    if (label->shown->node.kind != OG_NODE_TEAM)
        og_put(out, ", margin=\"0.12,0.05\"");
    og_put(out, ", label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\">"
                "<tr><td align=\"left\" balign=\"left\">");
    put_words(out, view, label);
    if (label->fold) {
        og_put(out, label->is_wide ? "  " : "<br/>");
        og_put_format(out, "<font color=\"" OG_FAINT_COLOUR "\" point-size=\"9\">--open %s</font>",
                      label->fold);
    }
    og_put(out, "</td>");
    if (remarks->tier) {
        const og_node_kind own = label->shown->node.kind;
        const bool follows_call =
            remarks->tier > 1 &&
            (own == OG_NODE_GROUP ? og_is_one_step_of_ranks(&label->shown->summary)
                                  : !og_node_kinds[own].is_stretch);
        unsigned rows = 1;
        for (og_remark_kind kind = OG_REMARK_CODE; kind < OG_REMARK_COUNT; kind++)
            rows += remarks->texts[kind].count > 0;
        og_put_format(out,
                      "<td rowspan=\"%u\" width=\"8\"></td>"
                      "<td rowspan=\"%u\"><font point-size=\"%u\"><b>%s</b></font>%s</td>",
                      rows, rows, og_tiers[remarks->tier].share_points, remarks->share.text,
                      follows_call ? "<br/><font point-size=\"10\">work after it</font>" : "");
    }
    og_put(out, "</tr>");
    put_remarks(out, remarks);
    og_put(out, "</table>>");
}
