/* The label that a node is drawn with: its words on the left, and its share on the right. The
 * share is of work, so the work is the title, and the call or wait before it comes second. */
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

/* A line for each of the text's. `cell` has further attributes of the cell. */
static void put_row(og_writer *out, const char *cell, const char *colour, unsigned points,
                    const char *text)
{
    if (!*text)
        return;
    og_put_format(out, "<tr><td align=\"left\"%s><font color=\"%s\" point-size=\"%u\"><b>", cell,
                  colour, points);
    og_put_html(out, text);
    og_put(out, "</b></font></td></tr>");
}

static bool follows_call(const og_view_node *shown)
{
    if (shown->node.kind == OG_NODE_GROUP)
        return og_is_one_step_of_ranks(&shown->summary);
    return !og_node_kinds[shown->node.kind].is_stretch;
}

/* The first function is large, and the others share a line. */
static void put_code(og_writer *out, const char *code, unsigned tier)
{
    const size_t length = strcspn(code, "\n");
    char *first = og_format("%.*s", (int)length, code);
    put_row(out, "", "black", og_tiers[tier].name_points, first);
    put_row(out, "", "black", og_tiers[0].name_points, code + length + (code[length] == '\n'));
    free(first);
}

static void put_words(og_writer *out, const og_view *view, const og_drawn_label *label,
                      const char *lead)
{
    const og_view_node *shown = label->shown;
    const bool is_wide = label->is_wide;
    og_writer *place = &label->remarks->texts[OG_REMARK_PLACE];
    og_writer title = {0};
    og_writer amounts = {0};
    og_writer words = {0};
    og_put(&title, lead);
    og_put_title(&title, view, shown);
    if (place->count)
        og_put_format(&title, "%s%s", title.count ? "\n" : "", og_writer_text(place));
    og_put_amounts(&amounts, shown);
    join_lines(&words, og_writer_text(&title), is_wide ? " " : NULL);
    if (title.count && amounts.count)
        og_put(&words, "\n");
    const char *figures = og_writer_text(&amounts);
    if (*lead && og_starts_with(figures, OG_THEN))
        figures += strlen(OG_THEN);
    join_lines(&words, figures, is_wide ? ", " : NULL);
    og_put(out, "<tr><td align=\"left\" balign=\"left\">");
    og_put_html(out, og_writer_text(&words));
    if (label->fold)
        og_put_format(out,
                      "%s<font color=\"" OG_FAINT_COLOUR "\" point-size=\"9\">--open %s</font>",
                      is_wide ? "  " : "<br/>", label->fold);
    og_put(out, "</td></tr>");
    og_writer_finish(&title);
    og_writer_finish(&amounts);
    og_writer_finish(&words);
}

#define TABLE "<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\">"
#define BAND(colour) " colspan=\"3\" cellpadding=\"2\" bgcolor=\"" colour "\""

void og_put_drawn_label(og_writer *out, const og_view *view, const og_drawn_label *label)
{
    og_remarks *remarks = label->remarks;
    const bool is_after = remarks->tier && follows_call(label->shown);
    const char *code = og_writer_text(&remarks->texts[OG_REMARK_CODE]);
    if (!*code && is_after && remarks->tier >= OG_NAMED_TIER)
        code = "work";
    const char *after = *code ? "after " : "work after ";
    if (label->shown->node.kind != OG_NODE_TEAM)
        og_put(out, ", margin=\"0.12,0.05\"");
    og_put(out, ", label=<" TABLE "<tr><td align=\"left\">" TABLE);
    put_code(out, code, remarks->tier);
    put_words(out, view, label, is_after ? after : "");
    og_put(out, "</table></td>");
    if (remarks->tier)
        og_put_format(out, "<td width=\"8\"></td><td><font point-size=\"%u\"><b>%s</b></font></td>",
                      og_tiers[remarks->tier].share_points, remarks->share.text);
    og_put(out, "</tr>");
    put_row(out, BAND("#EFE6F7"), OG_WAIT_COLOUR, 13,
            og_writer_text(&remarks->texts[OG_REMARK_WAITS]));
    put_row(out, BAND(OG_FINDING_COLOUR), "white", 14,
            og_writer_text(&remarks->texts[OG_REMARK_FINDING]));
    og_put(out, "</table>>");
}
