#include "app/study.h"

#include "analysis/what_if.h"
#include "view/select.h"

#define REMOVAL "=remove"

double og_factor_in(const char *what_if)
{
    const char *equals = strrchr(what_if, '=');
    char *end = NULL;
    if (!equals || equals == what_if)
        return 0;
    const double factor = strtod(equals + 1, &end);
    if (factor > 0 && !*end)
        return factor;
    return 0;
}

bool og_is_removal(const char *what_if)
{
    return og_ends_with(what_if, REMOVAL) && strlen(what_if) > strlen(REMOVAL);
}

/* The caller frees it. */
static char *name_in(const char *what_if)
{
    return og_format("%.*s", (int)(strrchr(what_if, '=') - what_if), what_if);
}

/* Applies all that needs no edit. Returns the first what-if that changes nothing and is no removal,
 * or NULL. */
static const char *reweigh(og_weights *weights, const og_strings *what_ifs)
{
    const char *unknown = NULL;
    OG_EACH (what_if, *what_ifs) {
        char *name = name_in(*what_if);
        if (og_is_removal(*what_if))
            og_remove_locks(weights, name);
        else if (!og_speed_up(weights, name, og_factor_in(*what_if)) && !unknown)
            unknown = *what_if;
        free(name);
    }
    return unknown;
}

/* Whether the name is that of a lock, or else of what the edits now take out. */
static bool find_removal(og_edits *edits, const og_dag *dag, const char *name)
{
    og_weights tried = og_traced_weights(dag);
    const bool is_found = og_remove_locks(&tried, name) || og_remove_order(edits, dag, name);
    og_weights_free(&tried);
    return is_found;
}

static char *list_edits(og_edits *edits, const og_dag *dag, const og_strings *what_ifs)
{
    char *mistake = NULL;
    OG_EACH (what_if, *what_ifs) {
        char *name = name_in(*what_if);
        if (og_is_removal(*what_if) && !mistake && !find_removal(edits, dag, name))
            mistake =
                og_format("no wait, lock or dependence is called \"%s\"; give the file:line of "
                          "one, or the variable of a depend clause",
                          name);
        free(name);
    }
    return mistake;
}

static char *explain_unknown(const og_stats *traced, const char *what_if)
{
    char *name = name_in(what_if);
    og_edits unused = {0};
    char *mistake = NULL;
    if (find_removal(&unused, traced->dag, name))
        mistake =
            og_format("\"%s\" has no work of its own to speed up; give %s" REMOVAL, name, name);
    else
        mistake = og_format(
            "nothing is called \"%s\"; name a row of the table, such as \"%.80s\", or \"task ID\"",
            name, traced->constructs.items[0].name);
    og_edits_free(&unused);
    free(name);
    return mistake;
}

typedef struct {
    const og_run *run;
    const og_strings *what_ifs;
    og_run again;
    og_edits edits;
    og_weights weights;
} rebuilder;

static void forget_rebuilt(rebuilder *self)
{
    og_weights_free(&self->weights);
    og_run_free(&self->again);
    og_edits_free(&self->edits);
    *self = (rebuilder){self->run, .what_ifs = self->what_ifs};
}

static bool rebuild(void *data, const og_edits *edits, og_weights *weights)
{
    rebuilder *self = data;
    forget_rebuilt(self);
    og_add_edits(&self->edits, edits);
    og_load_again(&self->again, self->run,
                  &(og_build_request){.focus = self->run->request.build.focus}, &self->edits);
    if (!self->again.has_graph)
        return false;
    self->weights = og_traced_weights(&self->again.dag);
    reweigh(&self->weights, self->what_ifs);
    *weights = self->weights;
    return true;
}

static void add_findings(og_advice *advice, const og_stats *stats, const og_run *run,
                         const og_question *question)
{
    rebuilder again = {run, .what_ifs = &question->what_ifs};
    og_case given = {stats,
                     &advice->ranks,
                     question->threads,
                     advice->predictions.on_traced_threads_ns,
                     question->threads == OG_TRACED_THREADS && !question->what_ifs.count,
                     rebuild,
                     &again,
                     &run->diagnosis};
    if (question->threads != OG_TRACED_THREADS)
        given.simulated_ns = og_predict_time(stats->weights, question->threads);
    advice->findings = og_list_findings(&given);
    forget_rebuilt(&again);
}

void og_add_findings(og_advice *advice, const og_stats *stats, const og_run *run)
{
    add_findings(advice, stats, run, &(og_question){.threads = OG_TRACED_THREADS});
}

static char *check_focus(const og_run *run)
{
    const og_dag *dag = &run->dag;
    og_choice choice;
    char *mistake = og_choose(&choice, dag, &run->request.build.focus.selection);
    free(choice.has_scope);
    if (mistake || !dag->is_narrowed || dag->usage.elapsed_ns)
        return mistake;
    uint64_t longest = 0;
    OG_EACH (process, dag->processes)
        longest =
            OG_MAX(longest, og_ticks_to_ns(process->clock.last_time - process->clock.first_time,
                                           process->clock.ticks_per_second));
    return og_format("nothing runs in the part that is asked for; the whole run takes %s",
                     og_duration(longest).text);
}

/* Leaves the run and the weights that the what-ifs give. The time of the threads stays the traced.
 */
static char *suppose(og_answer *answer, const og_run **run, og_weights *weights,
                     const og_strings *what_ifs)
{
    og_measurement *traced = og_measurement_of(*weights, NULL, 0);
    og_study *study = &answer->study;
    study->traced_work_ns = traced->stats.work_ns;
    study->traced_span_ns = traced->stats.span_ns;
    study->traced_simulated_ns = og_predict_time(weights, OG_TRACED_THREADS);
    char *mistake = list_edits(&answer->edits, &(*run)->dag, what_ifs);
    if (!mistake && og_has_edits(&answer->edits)) {
        og_load_again(&answer->changed, *run,
                      &(og_build_request){.focus = (*run)->request.build.focus}, &answer->edits);
        answer->changed.dag.usage = (*run)->dag.usage;
        *run = &answer->changed;
        *weights = og_traced_weights(&(*run)->dag);
        if (!(*run)->has_graph)
            mistake = og_copy(
                "the trace has changed while it was read; try again once its run has ended");
    }
    const char *unknown = NULL;
    if (!mistake)
        unknown = reweigh(weights, what_ifs);
    if (unknown)
        mistake = explain_unknown(&traced->stats, unknown);
    og_measurement_free(traced);
    return mistake;
}

static bool needs_whole_run(const og_dag *dag, const og_question *question)
{
    bool needs_simulation = question->threads;
    OG_EACH (what_if, question->what_ifs)
        needs_simulation |= og_is_removal(*what_if) || !og_has_one_thread_each(dag);
    return needs_simulation && dag->part.analysers;
}

char *og_answer_question(og_answer *answer, const og_run *run, const char *name,
                         const og_question *question)
{
    *answer = (og_answer){.study = {name, &run->diagnosis, .what_ifs = question->what_ifs,
                                    .focus = run->request.build.focus, .threads = question->threads,
                                    .source_folder = question->source_folder}};
    og_study *study = &answer->study;
    og_weights weights = og_traced_weights(&run->dag);
    char *mistake = check_focus(run);
    if (!mistake && run->dag.lacks_waits && (question->what_ifs.count || question->threads))
        mistake =
            og_copy("the trace has no waits, so no other run can be worked out from it; leave "
                    "out --what-if and --threads");
    if (!mistake && needs_whole_run(&run->dag, question))
        mistake =
            og_copy("--threads, and --what-if for a removal or for ranks with threads, need a "
                    "simulation of the whole run; ask otter-graph, on one node");
    if (!mistake && question->what_ifs.count)
        mistake = suppose(answer, &run, &weights, &question->what_ifs);
    if (mistake) {
        og_weights_free(&weights);
        return mistake;
    }
    og_measurement *measured = answer->measured =
        og_measurement_of(weights, question->cores, question->core_count);
    study->stats = &measured->stats;
    study->advice = &measured->advice;
    if (question->core_count && !og_lacks_simulation(&run->dag))
        add_findings(&measured->advice, &measured->stats, run, question);
    if (question->what_ifs.count) {
        /* They are of the time in MPI as it was traced. */
        og_ranks_free(&measured->advice.ranks);
        measured->advice.ranks = (og_ranks){0};
    } else {
        study->traced_work_ns = measured->stats.work_ns;
        study->traced_span_ns = measured->stats.span_ns;
    }
    return NULL;
}

void og_answer_free(og_answer *answer)
{
    if (answer->measured)
        og_measurement_free(answer->measured);
    og_run_free(&answer->changed);
    og_edits_free(&answer->edits);
}
