#include "format/stats/sections.h"

#include "analysis/callers.h"
#include "format/stats/cells.h"
#include "view/labels.h"

enum {
    MAX_PROCESSES = 6,
    MAX_COMMANDS = 8,
    MAX_CALLS = 3
};

void og_put_process_name(og_writer *out, const char *lead, const og_dag *dag, uint32_t process)
{
    og_put(out, lead);
    og_put_process(out, process, dag->processes.items[process].rank);
}

bool og_ranks_differ_from_processes(const og_dag *dag)
{
    for (size_t i = 0; i < dag->processes.count; i++)
        if (dag->processes.items[i].rank != OG_NONE && dag->processes.items[i].rank != i)
            return true;
    return false;
}

void og_put_efficiencies(og_writer *out, const og_stats *stats, const og_ranks *ranks)
{
    if (!ranks->waits)
        return;
    const bool has_threads = stats->dag->usage.threads > stats->processes.count;
    og_put_format(out, "efficiency   %.0f%% = load balance %.0f%% x ",
                  100 * og_parallel_efficiency(ranks), 100 * ranks->load_balance);
    if (!ranks->has_factors)
        og_put_format(out, "communication %.0f%%", 100 * ranks->communication);
    else
        og_put_format(out, "serialisation %.0f%% x transfer %.0f%%", 100 * ranks->serialisation,
                      100 * ranks->transfer);
    og_put(out, ",\n             without MPI_Init and MPI_Finalize");
    if (has_threads)
        og_put(out, "; idle threads count against it");
    if (stats->dag->device_tasks)
        og_put(out, ";\n             only the hosts' work counts for it");
    og_put_process_name(out, "\nslowest      ", stats->dag, ranks->slowest);
    og_put_format(out, ", with %s of work%s; the mean is %s\n", og_duration(ranks->slowest_ns).text,
                  has_threads ? " a thread" : "", og_duration(ranks->mean_ns).text);
}

static void put_waits(og_writer *out, const og_dag *dag, const og_ranks *ranks, size_t process)
{
    const og_rank_waits *waits = &ranks->waits[process];
    og_put_number_cell(out, og_duration(dag->processes.items[process].mpi_ns).text, 10);
    const og_short_text waited = og_duration(waits->wait_ns);
    og_put_number_cell(out, dag->lacks_links && !waits->wait_ns ? "unknown" : waited.text, 10);
    if (waits->waits_for == OG_NONE)
        return;
    og_put_number_cell(out, og_percent(waits->waits_for_ns, waits->wait_ns).text, 6);
    og_put_process_name(out, " for ", dag, waits->waits_for);
}

static size_t longest_waiter(const og_stats *stats, const og_ranks *ranks)
{
    size_t found = 0;
    for (size_t i = 1; i < stats->processes.count && ranks->waits; i++)
        if (ranks->waits[i].wait_ns > ranks->waits[found].wait_ns)
            found = i;
    return found;
}

/* Whether few enough processes have more work, or as much and a lower number. */
static bool is_among_busiest(const og_stats *stats, size_t process)
{
    const og_process_stats *all = stats->processes.items;
    size_t busier = 0;
    for (size_t i = 0; i < stats->processes.count && busier < MAX_COMMANDS; i++)
        busier += all[i].work_ns + (i < process) > all[process].work_ns;
    return busier < MAX_COMMANDS;
}

/* For the processes of a script or a build. */
static void put_commands(og_writer *out, const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    og_put(out, "\nprocess     start   elapsed      work  command\n");
    for (uint32_t i = 0; i < stats->processes.count; i++) {
        const og_process *process = &dag->processes.items[i];
        if ((dag->is_narrowed && !process->threads) || !is_among_busiest(stats, i))
            continue;
        og_put_format(out, "%7u", i);
        og_put_number_cell(out, og_duration(process->start_ns).text, 10);
        og_put_number_cell(out, og_duration(process->elapsed_ns).text, 10);
        og_put_number_cell(out, og_duration(stats->processes.items[i].work_ns).text, 10);
        og_put_text_after(out, "  ", og_text_or(og_command_of(dag, i), "-"), OG_TEXT_TERMINAL);
        og_put(out, "\n");
    }
    if (stats->processes.count > MAX_COMMANDS)
        og_put_format(out, "These have the most work; --json has all %s\n",
                      og_grouped(stats->processes.count).text);
}

void og_put_process_table(og_writer *out, const og_stats *stats, const og_ranks *ranks)
{
    if (stats->processes.count < 2)
        return;
    if (stats->dag->has_child_processes && !ranks->waits) {
        put_commands(out, stats);
        return;
    }
    const size_t waiter = longest_waiter(stats, ranks);
    const bool shows_ranks = og_ranks_differ_from_processes(stats->dag);
    og_put_format(out, "\nprocess%s     tasks      work      span     start%s\n",
                  shows_ranks ? "   rank" : "", ranks->waits ? "    in MPI   waiting" : "");
    for (size_t i = 0; i < stats->processes.count; i++) {
        const og_process_stats *process = &stats->processes.items[i];
        if ((i >= MAX_PROCESSES && i != stats->longest_process && i != ranks->slowest &&
             i != waiter) ||
            (stats->dag->is_narrowed && !stats->dag->processes.items[i].threads))
            continue;
        og_put_format(out, "%7zu", i);
        const uint32_t rank = stats->dag->processes.items[i].rank;
        if (shows_ranks && rank == OG_NONE)
            og_put_number_cell(out, "-", 7);
        else if (shows_ranks)
            og_put_format(out, "%7u", rank);
        og_put_number_cell(out, og_grouped(process->tasks).text, 10);
        og_put_number_cell(out, og_duration(process->work_ns).text, 10);
        og_put_number_cell(out, og_duration(process->span_ns).text, 10);
        og_put_number_cell(out, og_duration(stats->dag->processes.items[i].start_ns).text, 10);
        if (ranks->waits)
            put_waits(out, stats->dag, ranks, i);
        else if (i == stats->longest_process)
            og_put(out, "  the longest");
        og_put(out, "\n");
    }
    if (stats->processes.count > MAX_PROCESSES)
        og_put_format(out, "--json has all %s\n", og_grouped(stats->processes.count).text);
}

static void put_call(og_writer *out, const og_names *names, const og_call *call, bool is_pooled)
{
    og_writer callers = {0};
    og_put_call(out, names, call->site, call->kind);
    if (!is_pooled)
        og_put_telling_callers(&callers, names, call->site);
    og_put_text(out, og_writer_text(&callers), OG_TEXT_TERMINAL);
    og_writer_finish(&callers);
}

void og_put_call_waits(og_writer *out, const og_dag *dag, const og_ranks *ranks)
{
    for (size_t i = 0; i < OG_MIN(ranks->pooled_calls.count, (size_t)MAX_CALLS); i++) {
        const og_call_waits *waits = &ranks->pooled_calls.items[i];
        if (waits->wait_ns < dag->usage.elapsed_ns / 100)
            break;
        if (!i)
            og_put(out, "\nWaiting for other ranks, summed over all:\n");
        og_put_number_cell(out, og_duration(waits->wait_ns).text, 9);
        og_put(out, "  ");
        put_call(out, &dag->names, &waits->call, waits->rows > 1);
        if (waits->is_cause_a_call) {
            og_put(out, " waits for ");
            put_call(out, &dag->names, &waits->cause, waits->rows > 1);
        }
        og_put(out, "\n           ");
        if (waits->count > 1)
            og_put_format(out, "%s times; longest ", og_grouped(waits->count).text);
        og_put_process_name(out, "in ", dag, waits->call.process);
        if (waits->is_for_nobody)
            og_put(out, ", too briefly for the clocks to tell for whom");
        else
            og_put_process_name(out, ", for ", dag, waits->cause.process);
        og_put(out, "\n");
    }
}

static void put_call_json(og_json *json, const char *key, const og_dag *dag, uint32_t site,
                          bool is_pooled)
{
    const og_site call = og_site_at(&dag->names, site);
    og_json_open(json, key, '{');
    og_json_text(json, "name", og_string_at(&dag->names.strings, call.label));
    if (call.file != OG_NONE)
        og_json_location(json, "place", &dag->names, site);
    og_put_callers_json(json, &dag->names, is_pooled ? OG_NONE : site);
    og_json_close(json, '}');
}

static void put_call_waits_json(og_json *json, const og_dag *dag, const og_call_waits *waits)
{
    og_json_open(json, NULL, '{');
    put_call_json(json, "call", dag, waits->call.site, waits->rows > 1);
    og_put_callers_json(json, &dag->names, waits->rows > 1 ? OG_NONE : waits->call.site);
    if (waits->rows > 1)
        og_json_number(json, "pooled_callers", waits->rows);
    if (waits->is_cause_a_call)
        put_call_json(json, "for_call", dag, waits->cause.site, waits->rows > 1);
    og_json_number(json, "count", waits->count);
    og_json_number(json, "wait_ns", waits->wait_ns);
    og_json_number(json, "longest_ns", waits->longest_ns);
    og_json_number(json, "process", waits->call.process);
    if (!waits->is_for_nobody)
        og_json_number(json, "for_process", waits->cause.process);
    og_json_close(json, '}');
}

static void put_process(og_json *json, const og_stats *stats, const og_ranks *ranks, size_t index)
{
    const og_process_stats *own = &stats->processes.items[index];
    og_json_open(json, NULL, '{');
    og_json_number(json, "process", index);
    if (og_command_of(stats->dag, (uint32_t)index))
        og_json_text(json, "command", og_command_of(stats->dag, (uint32_t)index));
    og_json_number(json, "tasks", own->tasks);
    og_json_number(json, "work_ns", own->work_ns);
    og_json_number(json, "span_ns", own->span_ns);
    const og_process *process = &stats->dag->processes.items[index];
    og_json_number(json, "start_ns", process->start_ns);
    og_json_number(json, "elapsed_ns", process->elapsed_ns);
    if (ranks->waits) {
        const og_rank_waits *waits = &ranks->waits[index];
        if (process->rank != OG_NONE)
            og_json_number(json, "rank", process->rank);
        og_json_number(json, "threads", process->threads);
        og_json_number(json, "mpi_ns", process->mpi_ns);
        og_json_number(json, "mpi_set_up_ns", process->set_up_ns);
        og_json_number(json, "wait_ns", waits->wait_ns);
        if (waits->for_nobody_ns)
            og_json_number(json, "waits_for_nobody_ns", waits->for_nobody_ns);
        if (waits->waits_for != OG_NONE) {
            og_json_number(json, "waits_for", waits->waits_for);
            og_json_number(json, "waits_for_ns", waits->waits_for_ns);
        }
    }
    og_json_close(json, '}');
}

void og_put_processes_json(og_json *json, const og_stats *stats, const og_ranks *ranks, size_t max)
{
    if (ranks->waits) {
        og_json_number(json, "slowest_process", ranks->slowest);
        og_json_open(json, "efficiency", '{');
        og_json_real(json, "parallel", og_parallel_efficiency(ranks));
        og_json_real(json, "load_balance", ranks->load_balance);
        og_json_real(json, "communication", ranks->communication);
        if (ranks->has_factors) {
            og_json_real(json, "serialisation", ranks->serialisation);
            og_json_real(json, "transfer", ranks->transfer);
        }
        og_json_close(json, '}');
        og_json_open(json, "mpi_waits", '[');
        for (size_t i = 0; i < OG_MIN(ranks->pooled_calls.count, max); i++)
            put_call_waits_json(json, stats->dag, &ranks->pooled_calls.items[i]);
        og_json_close(json, ']');
    }
    if (stats->processes.count > 1)
        og_put_clocks_json(json, &stats->dag->axis);
    og_json_open(json, "processes", '[');
    for (size_t i = 0; i < OG_MIN(stats->processes.count, max); i++)
        put_process(json, stats, ranks, i);
    og_json_close(json, ']');
}
