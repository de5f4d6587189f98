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
    MAX_NAME = 50,
    MAX_PROGRAM_NAME = 24
};

static const char grey_bar[] = "#9AA5B1";

/* Each row is a table of its own, or the longest paragraph would stretch all columns. */
#define ROW                                                                                        \
    "<tr><td align=\"left\"><table align=\"left\" border=\"0\" cellspacing=\"0\" "                 \
    "cellpadding=\"0\"><tr>"
#define END_OF_ROW "</tr></table></td></tr>"

static void put_large(og_writer *out, const char *text, unsigned points, const char *colour)
{
    og_put_format(out,
                  "<tr><td height=\"36\" align=\"left\" valign=\"bottom\">"
                  "<font point-size=\"%u\" color=\"%s\"><b>",
                  points, colour);
    og_put_html(out, text);
    og_put(out, "</b></font></td></tr>");
}

static void put_heading(og_writer *out, const char *text)
{
    put_large(out, text, 16, "#222222");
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

static void put_headline(og_writer *out, const og_dag *dag, const og_analysis *analysis)
{
    const bool is_deadlock = dag->verdict.kind == OG_DEADLOCK;
    const char *program = dag->processes.count ? og_program_of(dag, 0) : NULL;
    og_writer text = {0};
    og_put_shortened(&text, og_text_or(program, "The run"), MAX_PROGRAM_NAME);
    if (is_deadlock) {
        og_put(&text, " ends in a deadlock");
    } else if (analysis && !analysis->diagnosis->facts.samples_machine) {
        og_put_format(&text, ": %s", og_duration(dag->usage.elapsed_ns).text);
        og_put_counted(&text, " on ", dag->usage.threads, "thread");
        if (dag->processes.count > 1 && !og_is_narrowed(&analysis->focus))
            og_put_counted(&text, " in ", dag->processes.count,
                           dag->processes.items[0].rank == OG_NONE ? "process" : "rank");
    }
    put_large(out, og_writer_text(&text), 20, is_deadlock ? OG_DEADLOCK_COLOUR : "black");
    text.count = 0;
    if (dag->verdict.kind != OG_NO_VERDICT && analysis) {
        og_put_stop_verdict(&text, dag);
        put_paragraph(out, og_writer_text(&text));
    }
    og_writer_finish(&text);
}

/* A reader or a main thread that only waits makes the bars look worse than the run is. */
static void put_light_pthreads(og_writer *out, const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const uint64_t threads = dag->usage.threads;
    if (!og_is_plain(dag) || dag->is_narrowed || og_task_count(dag) != threads)
        return;
    uint64_t light = 0;
    uint64_t others_ns = 0;
    for (uint32_t task = 0; task < threads; task++) {
        const uint64_t ns = og_get(&stats->task_work_ns, task);
        if (ns < dag->usage.elapsed_ns / 10)
            light++;
        else
            others_ns += ns;
    }
    if (!light || light == threads)
        return;
    char *text =
        og_format("%s of the %s threads hardly work%s. The other%s %s of the time.",
                  og_grouped(light).text, og_grouped(threads).text, og_one_or_many(light, "s", ""),
                  og_one_or_many(threads - light, " works", "s work"),
                  og_percent(others_ns, (threads - light) * dag->usage.elapsed_ns).text);
    put_paragraph(out, text);
    free(text);
}

static void put_lost_time(og_writer *out, const og_usage *usage, uint64_t ns, const char *words)
{
    const uint64_t all = usage->elapsed_ns * usage->threads;
    if (ns > all / 50)
        put_bar(out, ns, all, grey_bar, words);
}

static void put_thread_time(og_writer *out, const og_analysis *analysis)
{
    const og_dag *dag = analysis->stats->dag;
    const og_usage *usage = &dag->usage;
    const og_time_parts parts = og_parts_of_thread_time(analysis);
    uint64_t set_up_ns = 0;
    OG_EACH (process, dag->processes)
        set_up_ns += process->set_up_ns;
    set_up_ns = OG_MIN(set_up_ns, usage->in_mpi_ns);
    put_heading(out, "Where the threads' time went");
    put_bar(out, parts.each->ns, usage->elapsed_ns * usage->threads, og_tiers[4].fill,
            parts.each->words);
    put_lost_time(out, usage, set_up_ns, "in MPI_Init and MPI_Finalize");
    for (const og_time_part *part = parts.each + 1; part < parts.each + OG_COUNT(parts.each);
         part++)
        if (set_up_ns && strcmp(part->key, "mpi_ns") == 0)
            put_lost_time(out, usage, part->ns - set_up_ns, "in other MPI calls");
        else
            put_lost_time(out, usage, part->ns, part->words);
    /* As in the finding, without the time in which a rank had to wait anyway. */
    put_lost_time(out, usage,
                  og_saturating_sub(usage->rest.preempted_ns, usage->preempted_waiting_ns),
                  "held up for lack of a core (included above)");
    put_light_pthreads(out, analysis->stats);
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
            put_heading(out, "Work by function, summed over all nodes");
        text.count = 0;
        og_put_shortened(&text, og_name_of_function(names, share->function), MAX_NAME);
        if (og_site_at(names, place).line) {
            og_put(&text, ", hottest at ");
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
    og_put(&text, ". For the gain if it were twice as fast, give otter-graph stats this option:");
    put_paragraph(out, og_writer_text(&text));
    text.count = 0;
    og_put_what_if_faster(&text, names, function);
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
    if (!count && heaviest != OG_NONE)
        put_less_work(out, &analysis->stats->dag->names, heaviest);
    if (count > MAX_FINDINGS)
        put_paragraph(out, "otter-graph stats has further findings.");
    else if (notes.count > shown)
        put_paragraph(out, "otter-graph stats has further notes.");
    og_strings_free(&notes);
}

/* Whether the recorder has found only functions or offsets for the nodes' places. */
static bool lacks_lines(const og_view *view, const og_analysis *analysis)
{
    bool has_places = false;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const og_site site = og_site_at(&view->dag->names, og_get_index(&view->forest->site, node));
        if (site.line)
            return false;
        has_places |= site.file != OG_NONE;
    }
    return has_places && view->dag->processes.items[0].is_recorded &&
           !og_has_fault(analysis->diagnosis, OG_MISSING_PROGRAM);
}

static void put_times_and_advice(og_writer *out, const og_emphasis *emphasis,
                                 const og_analysis *analysis)
{
    if (analysis && !analysis->diagnosis->facts.samples_machine)
        put_thread_time(out, analysis);
    const uint32_t heaviest = put_functions(out, emphasis, analysis);
    put_heading(out, "What to change");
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
    put_headline(out, picture->view->dag, analysis);
    if (picture->view->dag->verdict.kind == OG_DEADLOCK)
        put_paragraph(out, "otter-graph stats tells where each thread stopped.");
    else
        put_times_and_advice(out, &palette.emphasis, analysis);
    if (analysis && lacks_lines(picture->view, analysis))
        put_paragraph(out, "The places have no source lines. Build with -g to get them.");
    og_put(out, "<tr><td height=\"16\"></td></tr>"
                "<tr><td align=\"left\">");
    og_put_legend(out, &palette, og_drawn_edge_kinds(picture->view));
    og_put(out, "</td></tr></table>>;\n}\n");
    og_palette_free(&palette);
}
