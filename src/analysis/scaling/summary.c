/* Boils one run down to its entry and its rows in a series. */
#include "analysis/callers.h"
#include "analysis/profile.h"
#include "analysis/ranks.h"
#include "analysis/recorder_cost.h"
#include "analysis/scaling/series.h"
#include "analysis/simulation/predict.h"

/* `is_new` says whether the caller has to describe the row. */
static og_series_row *row_for(const og_series *series, og_series_table *table, uint64_t key,
                              bool *is_new)
{
    const uint32_t number = og_id_map_number(&table->by_key, key);
    *is_new = number == table->rows.count;
    if (*is_new)
        OG_PUSH(table->rows,
                (og_series_row){key, .by_run = og_alloc(series->run_count, sizeof(og_measures))});
    return &table->rows.items[number];
}

static void add_measures(const og_series *series, const og_series_row *row,
                         const og_measures *added)
{
    for (size_t i = 0; i < OG_MEASURE_COUNT; i++)
        row->by_run[series->runs.count].of[i] += added->of[i];
}

static char *place_of(const og_names *names, uint32_t site)
{
    og_writer place = {0};
    og_put_construct(&place, names, site);
    return og_take_text(&place);
}

static void add_parts(og_series *series, const og_parts *parts, const og_names *names)
{
    OG_EACH (part, parts->list) {
        bool is_new = false;
        add_measures(series, row_for(series, &series->parts, part->key, &is_new), &part->measures);
        og_series_row *row = row_for(series, &series->constructs, part->construct_key, &is_new);
        add_measures(series, row, &part->measures);
        /* The code at the start has a site only in runs in which something follows it. */
        if (!is_new && (*row->place || part->site == OG_NONE))
            continue;
        OG_FREE(row->name, row->place, row->callers.items);
        row->kind = part->kind;
        row->name = og_name_of_part(names, part);
        row->place = place_of(names, part->site);
        row->callers = og_list_callers(names, part->site);
        if (part->site != OG_NONE && !part->ends_at_site) {
            row->line_key = og_line_key(names, part->site);
            row->has_line = og_site_at(names, part->site).line;
        }
    }
}

uint64_t og_key_of_line_in(const og_names *names, uint64_t construct_key, uint32_t line)
{
    return og_hash(construct_key, og_line_key(names, line));
}

static void add_lines(og_series *series, const og_parts *parts, const og_dag *dag)
{
    OG_EACH (sample, dag->samples.list) {
        const uint64_t key =
            og_key_of_line_in(&dag->names, og_part_at(parts, sample->node)->construct_key,
                              og_frame_of_place(dag, sample->frame)->line);
        bool is_new = false;
        add_measures(
            series, row_for(series, &series->lines, key, &is_new),
            &(og_measures){{[OG_WORK_NS] = sample->ns, [OG_PIECES] = !sample->is_measured}});
    }
}

static void add_functions(og_series *series, const og_stats *stats, uint64_t cores)
{
    const og_names *names = &stats->dag->names;
    og_profile profile = og_profile_of(stats);
    og_function_rows functions = og_list_all_functions(&profile, names);
    OG_EACH (each, functions) {
        const char *name = og_name_of_function(names, each->function);
        bool is_new = false;
        og_series_row *row =
            row_for(series, &series->functions, og_hash_text(name, false), &is_new);
        add_measures(series, row,
                     &(og_measures){{[OG_WORK_NS] = each->own.ns,
                                     [OG_TIME_NS] = each->own.serial_ns +
                                                    (each->own.ns - each->own.serial_ns) / cores,
                                     [OG_TOTAL_NS] = each->total.ns,
                                     [OG_PIECES] = og_tells_enough(&profile, &each->total)}});
        if (!is_new)
            continue;
        row->name = og_copy(name);
        row->place = place_of(names, each->place);
        row->module = og_copy(og_module_of_function(names, each->function));
    }
    free(functions.items);
    og_profile_free(&profile);
}

/* Moves up to `ns` out of one entry, and returns how much that is. */
static double take(double *from, double ns)
{
    const double taken = OG_MAX(OG_MIN(*from, ns), 0);
    *from -= taken;
    return taken;
}

/* A rank that waits for a lone or a slower rank is in MPI, and a pthread that has ended early is
 * outside any team. Neither says why it has nothing to do. */
static void find_causes_of_idling(og_series_run *run, const og_stats *stats, const og_parts *parts)
{
    double *ns = run->core_ns;
    double alone = 0;
    OG_EACH (part, parts->list)
        alone += (double)part->measures.of[OG_SERIAL_NS];
    if (run->ranks > 1) {
        uint64_t most = 0;
        OG_EACH (process, stats->processes)
            most = OG_MAX(most, process->work_ns);
        const double serial = take(&ns[OG_LOST_WAITING], alone * (double)(run->ranks - 1));
        const double uneven = ((double)most * (double)run->ranks - (double)stats->work_ns) *
                              og_ratio(run->ranks, run->threads);
        ns[OG_LOST_SERIAL] += serial;
        ns[OG_LOST_IMBALANCE] += take(&ns[OG_LOST_WAITING], uneven - serial);
    } else if (!run->regions && (stats->dag->has_pthreads || stats->dag->has_child_processes)) {
        ns[OG_LOST_IMBALANCE] +=
            take(&ns[OG_LOST_SERIAL], ns[OG_LOST_SERIAL] - alone * (double)(run->cores - 1));
    }
}

/* While one thread lacks a core, others idle for it. That is no loss of the program's. */
static void move_effects_of_load(og_series_run *run)
{
    double *ns = run->core_ns;
    double idle = 0;
    for (size_t i = 0; i < OG_LOST_GROWN_WORK; i++)
        idle += OG_MAX(ns[i], 0);
    const double caused = (double)run->load_ns * (double)run->cores - ns[OG_LOST_PREEMPTED];
    for (size_t i = 0; i < OG_LOST_GROWN_WORK && idle > 0; i++)
        ns[OG_LOST_PREEMPTED] += take(&ns[i], ns[i] * caused / idle);
}

static void divide_core_time(og_series_run *run, const og_stats *stats, const og_parts *parts)
{
    const og_usage *usage = &stats->dag->usage;
    double *ns = run->core_ns;
    ns[OG_LOST_GROWN_WORK] = (double)stats->work_ns;
    ns[OG_LOST_PREEMPTED] = (double)run->work_ns - (double)stats->work_ns;
    ns[OG_LOST_SERIAL] = (double)usage->rest.serial_ns;
    ns[OG_LOST_IMBALANCE] = (double)usage->rest.imbalance_ns;
    ns[OG_LOST_RUNTIME] = (double)usage->rest.runtime_ns;
    /* Waits are all the rest, so that the sum holds whatever kinds of them there are. */
    ns[OG_LOST_WAITING] = (double)run->threads * (double)run->elapsed_ns;
    for (size_t i = 0; i < OG_LOSS_COUNT; i++)
        ns[OG_LOST_WAITING] -= i == OG_LOST_WAITING ? 0 : ns[i];
    OG_EACH (process, stats->dag->processes) {
        const double late = run->ranks ? (double)run->elapsed_ns - (double)process->elapsed_ns : 0;
        ns[OG_LOST_RUNTIME] += take(&ns[OG_LOST_WAITING], (double)process->set_up_ns);
        ns[OG_LOST_RUNTIME] +=
            take(&ns[OG_LOST_SERIAL], (late + (double)process->set_up_ns) * process->threads -
                                          (double)process->set_up_ns);
    }
    /* A thread beyond the cores, such as a main thread that only waits, needs no core to idle. */
    double surplus = ((double)run->threads - (double)run->cores) * (double)run->elapsed_ns;
    surplus -= take(&ns[OG_LOST_SERIAL], surplus);
    surplus -= take(&ns[OG_LOST_WAITING], surplus);
    surplus -= take(&ns[OG_LOST_IMBALANCE], surplus);
    ns[OG_LOST_SERIAL] -= surplus;
    find_causes_of_idling(run, stats, parts);
    move_effects_of_load(run);
}

/* `stats` are without preemption. */
static void simulate(og_series_run *run, const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const og_weights traced = og_traced_weights(dag);
    if (dag->lacks_waits || dag->lacks_links)
        return;
    run->simulated_ns = og_predict_time(stats->weights, OG_TRACED_THREADS, NULL);
    if (!run->preempted_ns)
        return;
    const uint64_t running_ns = og_saturating_sub(run->elapsed_ns, run->set_up_ns);
    const uint64_t loaded_ns =
        OG_MIN(og_predict_time(&traced, OG_TRACED_THREADS, NULL), running_ns);
    /* A thread that lacks a core in a wait delays only what the simulation leaves unexplained. */
    const uint64_t in_waits = og_saturating_sub(
        run->preempted_ns, run->work_ns - stats->work_ns + dag->usage.preempted_waiting_ns);
    run->load_ns = og_saturating_sub(loaded_ns, run->simulated_ns) +
                   OG_MIN(in_waits / run->threads, running_ns - loaded_ns);
}

/* Ranks that are not bound are each allowed all the cores of their host. */
static uint64_t count_allowed_cores(const og_dag *dag)
{
    og_id_map hosts = {0};
    uint64_t on_hosts = 0;
    OG_EACH (process, dag->processes)
        if (process->binding.available && og_id_map_add(&hosts, process->host))
            on_hosts += process->binding.available;
    og_id_map_free(&hosts);
    return on_hosts ? OG_MIN(on_hosts, og_cores_of_run(dag)) : og_cores_of_run(dag);
}

static void describe_processes(og_series_run *run, const og_dag *dag, const og_trace_facts *facts)
{
    uint64_t running_ns = 0;
    OG_EACH (process, dag->processes) {
        running_ns = OG_MAX(running_ns, og_saturating_sub(process->elapsed_ns, process->set_up_ns));
        run->is_recorded |= process->is_recorded;
        if (!run->command && process->command != OG_NONE)
            run->command = og_copy(
                og_string_at(&dag->names.strings, og_site_at(&dag->names, process->command).label));
    }
    if (facts->has_mpi_calls) {
        run->ranks = run->processes;
        run->set_up_ns = og_saturating_sub(run->elapsed_ns, running_ns);
    }
    run->allowed_cores = run->is_recorded ? count_allowed_cores(dag) : facts->cores;
}

void og_add_run(og_series *series, const char *path, const og_dag *dag,
                const og_diagnosis *diagnosis, og_run_facts told)
{
    const og_weights traced = og_traced_weights(dag);
    og_weights weights = og_copy_weights(&traced);
    og_take_out_preemption(&weights);
    og_critical_paths paths = og_find_critical_paths(&weights);
    og_stats stats = og_count(&weights);
    og_add_spans(&stats, &paths);
    const uint64_t threads = OG_MAX(dag->usage.threads, 1U);
    og_series_run run = {og_copy(path),
                         .producer = og_copy(og_text_or(diagnosis->facts.producer, "")),
                         .told = told,
                         .cores = told.cores ? told.cores : threads,
                         .processes = dag->processes.count,
                         .threads = threads,
                         .tasks = stats.tasks,
                         .regions = stats.regions,
                         .elapsed_ns = dag->usage.elapsed_ns,
                         .preempted_ns = dag->usage.rest.preempted_ns,
                         .blocked_ns = dag->usage.rest.blocked_ns,
                         .uncontended_ns =
                             stats.uncontended.count ? stats.uncontended.items[0].held_ns : 0,
                         .tracer_ns = og_estimate_tracer_ns(dag, &diagnosis->facts),
                         .is_cut_short = dag->stops.count || diagnosis->losses ||
                                         og_has_fault(diagnosis, OG_UNFINISHED_RUN) ||
                                         og_has_fault(diagnosis, OG_RECORDING_LIMIT)};
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++)
        run.work_ns += og_get(&traced.work_ns, node);
    describe_processes(&run, dag, &diagnosis->facts);
    simulate(&run, &stats);
    og_parts parts = og_divide_into_parts(dag);
    og_measure_parts(&parts, &stats, run.cores);
    divide_core_time(&run, &stats, &parts);
    add_parts(series, &parts, &dag->names);
    add_lines(series, &parts, dag);
    add_functions(series, &stats, run.cores);
    OG_PUSH(series->runs, run);
    og_parts_free(&parts);
    og_stats_free(&stats);
    og_critical_paths_free(&paths);
    og_weights_free(&weights);
}
