/* The caption beside a picture: how the threads spent their time, the heaviest functions, what to
 * change, and the legend. It is a graph of its own, which has only a label. */
#include "format/graph/dot.h"
#include "format/graph/html_label.h"
#include "format/stats/sections.h"
#include "view/labels.h"

enum {
    WIDTH = 62, /* characters */
    TEXT_POINTS = 480,
    BAR_POINTS = 80,
    MAX_FUNCTIONS = 6,
    MAX_FINDINGS = 4,
    MAX_FINDING_LENGTH = 8 * WIDTH,
    MAX_NOTES = 2,
    MAX_NAME = 50
};

static const char grey_bar[] = "#9AA5B1";

/* Each row is a table of its own, or the longest paragraph would stretch all columns. */
#define ROW                                                                                        \
    "<tr><td align=\"left\"><table align=\"left\" border=\"0\" cellspacing=\"0\" "                 \
    "cellpadding=\"0\"><tr>"
#define END_OF_ROW "</tr></table></td></tr>"

static void put_heading(og_writer *out, const char *text)
{
    og_put_format(out,
                  "<tr><td height=\"36\" align=\"left\" valign=\"bottom\">"
                  "<font point-size=\"17\"><b>%s</b></font></td></tr>",
                  text);
}

static void put_paragraph(og_writer *out, const char *text)
{
    og_put(out, "<tr><td align=\"left\">");
    og_put_html_paragraph(out, text, WIDTH + 4);
    og_put(out, "</td></tr>");
}

static void put_space(og_writer *out, unsigned points, const char *colour)
{
    og_put_format(out, "<td fixedsize=\"true\" width=\"%u\" height=\"13\" bgcolor=\"%s\"></td>",
                  points, colour);
}

static void put_bar(og_writer *out, uint64_t part, uint64_t whole, const char *colour,
                    const char *text)
{
    const unsigned points = 1 + (unsigned)(BAR_POINTS * OG_MIN(og_ratio(part, whole), 1.0));
    og_put(out, ROW);
    put_space(out, points, colour);
    put_space(out, BAR_POINTS + 2 - points, "#F0F0F0");
    og_put_format(out, "<td width=\"46\" align=\"right\"><b>%s</b></td>",
                  og_percent(part, whole).text);
    put_space(out, 8, "white");
    og_put_format(out, "<td width=\"%d\" align=\"left\">", TEXT_POINTS - BAR_POINTS - 26);
    og_put_html_paragraph(out, text, WIDTH - 10);
    og_put(out, "</td>" END_OF_ROW);
}

static void put_thread_time(og_writer *out, const og_analysis *analysis)
{
    const og_dag *dag = analysis->stats->dag;
    const uint64_t all = dag->usage.elapsed_ns * dag->usage.threads;
    og_writer heading = {0};
    og_put(&heading, og_duration(dag->usage.elapsed_ns).text);
    og_put_counted(&heading, " on ", dag->usage.threads, "thread");
    if (dag->processes.count > 1 && !og_is_narrowed(&analysis->focus))
        og_put_counted(&heading, " in ", dag->processes.count,
                       dag->processes.items[0].rank == OG_NONE ? "process" : "rank");
    og_put(&heading, og_one_or_many(dag->usage.threads, ", which is", ", which are"));
    put_heading(out, og_writer_text(&heading));
    og_writer_finish(&heading);
    const og_time_parts parts = og_parts_of_thread_time(analysis);
    for (const og_time_part *part = parts.each; part < parts.each + OG_COUNT(parts.each); part++)
        if (part == parts.each || part->ns > all / 50)
            put_bar(out, part->ns, all, part == parts.each ? og_tiers[4].fill : grey_bar,
                    part->words);
}

/* The function's hottest line, if the profile has it. */
static uint32_t place_of_function(const og_analysis *analysis, uint32_t function)
{
    if (analysis)
        OG_EACH (row, analysis->advice->profile.functions)
            if (row->function == function && row->place != function)
                return row->place;
    return OG_NONE;
}

/* Returns the heaviest function if the samples cover most of the work, and else OG_NONE. */
static uint32_t put_functions(og_writer *out, const og_emphasis *emphasis,
                              const og_analysis *analysis)
{
    const og_names *names = &emphasis->view->dag->names;
    const og_function_shares shares = og_heaviest_in_view(emphasis->view);
    og_writer text = {0};
    for (size_t i = 0; i < OG_MIN(shares.count, (size_t)MAX_FUNCTIONS); i++) {
        const og_function_share *share = &shares.items[i];
        const uint32_t place = place_of_function(analysis, share->function);
        if (share->ns <= emphasis->work_ns / 50)
            break;
        if (!i)
            put_heading(out, "Where the work is");
        text.count = 0;
        og_put_shortened(&text, og_name_of_function(names, share->function), MAX_NAME);
        if (og_site_at(names, place).line) {
            og_put(&text, ", ");
            og_put_construct_name(&text, names, place);
        }
        put_bar(out, share->ns, emphasis->work_ns, og_tiers[4].fill, og_writer_text(&text));
    }
    if (text.count && emphasis->device_ns)
        put_bar(out, emphasis->device_ns, emphasis->work_ns, og_tiers[4].fill, "(on devices)");
    uint64_t unnamed = emphasis->work_ns - emphasis->device_ns;
    OG_EACH (share, shares)
        unnamed = og_saturating_sub(unnamed, share->ns);
    if (text.count && unnamed > emphasis->work_ns / 5)
        put_bar(out, unnamed, emphasis->work_ns, grey_bar, "(asleep, in I/O, or not sampled)");
    const bool is_covered = text.count && unnamed + emphasis->device_ns < emphasis->work_ns / 2;
    const uint32_t heaviest = is_covered ? shares.items[0].function : OG_NONE;
    og_writer_finish(&text);
    free(shares.items);
    return heaviest;
}

static void put_finding(og_writer *out, const og_analysis *analysis, size_t index)
{
    char *text = og_describe_finding(analysis, &analysis->advice->findings.list.items[index]);
    og_writer shortened = {0};
    og_put_shortened(&shortened, text, MAX_FINDING_LENGTH);
    og_put_format(out,
                  ROW "<td width=\"24\" bgcolor=\"" OG_FINDING_COLOUR "\"><font color=\"white\" "
                      "point-size=\"17\"><b>%zu</b></font></td>",
                  index + 1);
    put_space(out, 6, "white");
    og_put_format(out, "<td width=\"%d\" align=\"left\">", TEXT_POINTS);
    og_put_html_paragraph(out, og_writer_text(&shortened), WIDTH);
    og_put(out, "</td>" END_OF_ROW);
    og_writer_finish(&shortened);
    free(text);
}

static void put_less_work(og_writer *out, const og_names *names, uint32_t function)
{
    og_writer text = {0};
    og_put(&text, "To do less work, start with ");
    og_put_shortened(&text, og_name_of_function(names, function), MAX_NAME);
    og_put(&text,
           ". otter-graph stats --what-if FUNCTION=2 tells what a faster function would gain.");
    put_paragraph(out, og_writer_text(&text));
    og_writer_finish(&text);
}

static void put_findings(og_writer *out, const og_analysis *analysis, uint32_t heaviest)
{
    const size_t count = analysis->advice->findings.list.count;
    for (size_t i = 0; i < OG_MIN(count, (size_t)MAX_FINDINGS); i++)
        put_finding(out, analysis, i);
    og_strings notes = og_list_notes_for_caption(analysis);
    const size_t shown = OG_MIN(notes.count, (size_t)MAX_NOTES);
    for (size_t i = 0; i < shown; i++)
        put_paragraph(out, notes.items[i]);
    if (!count && heaviest != OG_NONE && analysis->stats->dag->verdict.kind != OG_DEADLOCK)
        put_less_work(out, &analysis->stats->dag->names, heaviest);
    if (count > MAX_FINDINGS)
        put_paragraph(out, "otter-graph stats has further findings.");
    else if (notes.count > shown)
        put_paragraph(out, "otter-graph stats has further notes.");
    og_strings_free(&notes);
}

static void put_advice(og_writer *out, const og_dag *dag, const og_analysis *analysis,
                       uint32_t heaviest)
{
    put_heading(out, "What to change");
    if (dag->verdict.kind != OG_NO_VERDICT && analysis) {
        og_writer verdict = {0};
        og_put_stop_verdict(&verdict, dag);
        put_paragraph(out, og_writer_text(&verdict));
        og_writer_finish(&verdict);
    }
    if (analysis)
        put_findings(out, analysis, heaviest);
    else
        put_paragraph(out, "otter-graph stats and the report say that. A picture of so large a run "
                           "leaves it out, to be quick.");
}

void og_write_caption(og_writer *out, const og_picture *picture, const void *style)
{
    const og_style_options *options = style;
    const og_analysis *analysis = options->analysis;
    og_palette palette = og_palette_of(picture->view, options);
    og_put(out, "digraph caption { fontname=\"Helvetica\"; fontsize=13; fontcolor=\"#222222\";\n"
                "  label=<<table border=\"0\" cellspacing=\"2\" cellpadding=\"2\">");
    if (analysis && !analysis->diagnosis->facts.samples_machine)
        put_thread_time(out, analysis);
    const uint32_t heaviest = put_functions(out, &palette.emphasis, analysis);
    put_advice(out, picture->view->dag, analysis, heaviest);
    og_put(out, "<tr><td height=\"16\"></td></tr>"
                "<tr><td align=\"left\">");
    og_put_legend(out, &palette, og_drawn_edge_kinds(picture->view));
    og_put(out, "</td></tr></table>>;\n}\n");
    og_palette_free(&palette);
}
