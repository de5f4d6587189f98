/* The sentences of scale. */
#include "analysis/scaling/identity.h"
#include "format/scaling/contents.h"
#include "format/stats/cells.h"
#include "format/stats/sections.h"

enum {
    MIN_RUN_NS = 50000000,
    NOISY_SHARE = 10 /* repeats that differ by a tenth */
};

const og_loss_look og_loss_looks[OG_LOSS_COUNT] = {
    [OG_LOST_SERIAL] = {"serial", "serial time", "#9aa3b0"},
    [OG_LOST_IMBALANCE] = {"imbalance", "imbalance", "#e69f00"},
    [OG_LOST_WAITING] = {"waiting", "waiting", "#009e73"},
    [OG_LOST_RUNTIME] = {"runtime", "runtime", "#cc79a7"},
    [OG_LOST_GROWN_WORK] = {"grown_work", "grown work", "#d55e00"},
    [OG_LOST_PREEMPTED] = {"preempted", "lack of cores", "#7a3db8"},
};

char *og_sum_up_scaling(const og_scaling *scaling)
{
    const og_series *series = scaling->series;
    const og_size *last = &OG_LAST(series->sizes);
    size_t most = 0;
    for (size_t i = 1; i < OG_LOSS_COUNT; i++)
        most = last->lost[i] > last->lost[most] ? i : most;
    og_writer text = {0};
    og_put_format(&text,
                  "On %s cores the program %s %.2f times as fast as on %s, an efficiency of "
                  "%.0f%%.",
                  og_grouped(last->cores).text, series->is_weak ? "gets work done" : "is",
                  last->speedup, og_grouped(series->sizes.items[0].cores).text,
                  100 * last->efficiency);
    if (last->efficiency < 0.95)
        og_put_format(&text, " The greatest loss is %s.", og_loss_looks[most].words);
    return og_take_text(&text);
}

static uint64_t load_of(const og_size *size)
{
    return size->median->load_ns;
}

/* "12% of the run on 2 cores and 30% of that on 4", for the sizes that it spoils. NULL if there are
 * none. */
static char *list_shares(const og_series *series, uint64_t (*ns_of)(const og_size *))
{
    og_writer text = {0};
    OG_EACH (size, series->sizes) {
        if (!og_spoils(size->median, ns_of(size)))
            continue;
        const bool is_first = !text.count;
        og_put_format(&text, "%s%s %son %s", is_first ? "" : ", ",
                      og_percent(ns_of(size), size->median->elapsed_ns).text,
                      is_first ? "of the run " : "", og_grouped(size->cores).text);
        if (is_first)
            og_put(&text, og_one_or_many(size->cores, " core", " cores"));
    }
    return text.count ? og_take_text(&text) : NULL;
}

static void warn_of_cores(og_strings *notes, const og_series *series)
{
    const og_series_run *run = OG_LAST(series->sizes).median;
    char *shares = list_shares(series, load_of);
    if (run->allowed_cores && run->allowed_cores < run->cores)
        og_strings_add(notes,
                       "The largest run asks for %s cores, and there %s only %s. The threads take "
                       "turns on those cores, unless they sleep.",
                       og_grouped(run->cores).text,
                       og_one_or_many(run->allowed_cores, "was", "were"),
                       og_grouped(run->allowed_cores).text);
    if (shares)
        og_strings_add(notes,
                       "The machine was too loaded for a reliable measurement: waiting for a core "
                       "took %s. That is not the program's fault, and the predictions leave it "
                       "out. Measure again with an idle core for each thread.",
                       shares);
    free(shares);
}

static void warn_of_tracer(og_strings *notes, const og_series *series)
{
    const og_size *first = series->sizes.items;
    const og_size *last = &OG_LAST(series->sizes);
    char *shares = list_shares(series, og_tracer_ns);
    if (shares && og_knows_tracer(first) && og_knows_tracer(last))
        og_strings_add(
            notes,
            "The recorder's share is %s. Without the recorder, the speed-up on %s cores is %.2f. "
            "The other figures include the recorder, mostly as runtime and as work.",
            shares, og_grouped(last->cores).text,
            og_speedup_of(series, first->alone_ns, last->cores, last->alone_ns));
    else if (shares)
        og_strings_add(
            notes,
            "Going by the number of events, the %s's share is %s %s. The figures "
            "include that, mostly as runtime and as work, so the speed-up of the program "
            "alone may differ.",
            last->median->is_recorded ? "recorder" : "tracer",
            last->median->is_recorded ? "about" : "at least", shares);
    free(shares);
}

static void warn_of_repeats(og_strings *notes, const og_series *series)
{
    const og_size *worst = NULL;
    double most = 1.0 / NOISY_SHARE;
    OG_EACH (size, series->sizes) {
        const double spread = og_spread_of(series, size);
        if (spread > most) {
            most = spread;
            worst = size;
        }
    }
    if (worst)
        og_strings_add(notes,
                       "The repeats on %s core%s differ by %.0f%%, so the figures are uncertain by "
                       "as much. Use more repeats, or measure on a quieter machine.",
                       og_grouped(worst->cores).text, og_plural(worst->cores), 100 * most);
}

static void warn_of_runs(og_strings *notes, const og_series *series)
{
    const og_series_run *first = series->sizes.items[0].median;
    const og_series_run *last = OG_LAST(series->sizes).median;
    if (last->threads <= first->threads)
        og_strings_add(notes,
                       "The program had %s thread%s when %s were asked for, no more than in the "
                       "smallest run. If it ignores OMP_NUM_THREADS, put {} in its arguments where "
                       "the number of threads goes.",
                       og_grouped(last->threads).text, og_plural(last->threads),
                       og_grouped(last->cores).text);
    if (strcmp(first->producer, last->producer) != 0)
        og_strings_add(notes, "The traces are from %s and from %s, whose own costs differ.",
                       first->producer, last->producer);
    OG_EACH (run, series->runs)
        if (run->is_cut_short)
            og_strings_add(notes, "%s is only a part of its run, so its time is too short.",
                           run->path);
}

og_strings og_list_scaling_warnings(const og_scaling *scaling)
{
    og_strings notes = {0};
    warn_of_runs(&notes, scaling->series);
    warn_of_cores(&notes, scaling->series);
    warn_of_tracer(&notes, scaling->series);
    warn_of_repeats(&notes, scaling->series);
    return notes;
}

static void note_doubtful_growth(og_strings *notes, const og_scaling *scaling)
{
    const og_growth *growth = &scaling->growth;
    const og_series_run *run = OG_LAST(scaling->series->sizes).median;
    const struct {
        uint64_t ns;
        const char *words;
    } doubts[] = {
        {growth->within_load_ns, "may come from threads that took turns on a core"},
        {growth->within_tracer_ns, "may be the tracer's own"},
        {growth->within_noise_ns, OG_LAST(scaling->series->sizes).runs.count < 3
                                      ? "may be noise; three repeats of each run would tell"
                                      : "lies within the spread of the repeats"}};
    for (size_t i = 0; i < OG_COUNT(doubts); i++)
        if (og_spoils(run, doubts[i].ns / run->cores))
            og_strings_add(notes, "No line is blamed for %s of grown work, since it %s.",
                           og_duration(doubts[i].ns).text, doubts[i].words);
}

og_strings og_list_scaling_notes(const og_scaling *scaling)
{
    const og_series *series = scaling->series;
    const og_size *last = &OG_LAST(series->sizes);
    og_strings notes = og_list_notes(scaling->largest);
    note_doubtful_growth(&notes, scaling);
    if (last->median->elapsed_ns < MIN_RUN_NS)
        og_strings_add(&notes,
                       "The largest run takes only %s, so starting the program and its threads is "
                       "a large part of it. A larger input would tell more.",
                       og_duration(last->median->elapsed_ns).text);
    if (!last->median->told.cores && scaling->largest->stats->pthreads)
        og_strings_add(&notes,
                       "Each thread counts as a core, even one that only waits for the others. "
                       "With scale --threads, only the number that you asked for counts.");
    if (!og_names_its_program(series))
        og_strings_add(&notes, "The traces have neither lines nor a command, so they may be "
                               "of different programs.");
    const og_forecast *far = &OG_LAST(scaling->forecasts);
    if (far->set_up_ns[OG_LIKELY] > far->ns[OG_LIKELY] / 5)
        og_strings_add(
            &notes, "MPI_Init and MPI_Finalize are %s of the time that is predicted for %s cores.",
            og_duration(far->set_up_ns[OG_LIKELY]).text, og_grouped(far->cores).text);
    if (scaling->largest->advice->predictions.assumes_loops)
        og_strings_add(&notes,
                       "The predictions assume that loops which the trace cannot show, such as "
                       "gcc's static loops, have enough iterations for all threads.");
    og_strings_add(
        &notes,
        "The predictions extrapolate from the measured runs. Their range cannot cover a limit that "
        "no measured run has reached, such as memory bandwidth or the network.%s",
        series->sizes.count < 3 ? " A run on a third number of cores would narrow the range." : "");
    return notes;
}
