#include "format/stats/sections.h"

#include "analysis/callers.h"
#include "format/stats/cells.h"
#include "view/labels.h"

enum {
    MAX_PROCESSES = 6,
    MAX_COMMANDS = 8,
    MAX_CALLS = 3,
    NOTABLE_SHARE = 100 /* of the run */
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
    if (ranks->files < 0.995)
        og_put_format(out, "\n             x file operations %.0f%%", 100 * ranks->files);
    og_put(out, ",\n             without MPI_Init and MPI_Finalize");
    if (has_threads)
        og_put(out, "; idle threads lower the efficiency");
    if (stats->dag->device_tasks)
        og_put(out, ";\n             work on devices is not counted");
    og_put_process_name(out, "\nslowest      ", stats->dag, ranks->slowest);
    og_put_format(out, ", with %s of work%s; the mean is %s\n", og_duration(ranks->slowest_ns).text,
                  has_threads ? " per thread" : "", og_duration(ranks->mean_ns).text);
}

static void put_waits(og_writer *out, const og_dag *dag, const og_ranks *ranks, size_t index)
{
    const og_process *process = &dag->processes.items[index];
    const og_rank_waits *waits = &ranks->waits[index];
    og_put_number_cell(out, og_duration(process->mpi_ns).text, 10);
    if (og_is_waiting_unknown(dag, process)) {
        og_put_number_cell(out, "unknown", 10);
        return;
    }
    og_put_number_cell(out, og_duration(process->wait_ns).text, 10);
    if (waits->waits_for == OG_NONE)
        return;
    og_put_number_cell(out, og_percent(waits->waits_for_ns, process->wait_ns).text, 6);
    og_put_process_name(out, " for ", dag, waits->waits_for);
}

static size_t longest_waiter(const og_stats *stats, const og_ranks *ranks)
{
    size_t found = 0;
    for (size_t i = 1; i < stats->processes.count && ranks->waits; i++)
        if (stats->dag->processes.items[i].wait_ns > stats->dag->processes.items[found].wait_ns)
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

static const struct {
    const char *name;
    const char *verb; /* between the call and its cause */
} wait_kinds[OG_CALL_PART_KIND_COUNT] = {
    [OG_FOR_SENDER] = {"sender", " waits for "},
    [OG_FOR_RECEIVER] = {"receiver", " waits for "},
    [OG_FOR_ROOT] = {"root", " waits for the root's "},
    [OG_FOR_MEMBER] = {"member", " waits for "},
    [OG_FOR_ORIGIN] = {"origin", " waits for "},
    [OG_FOR_TARGET] = {"target", " waits for "},
    [OG_FOR_LOCK] = {"lock", " waits for "},
    [OG_FOR_SENDERS_PROGRESS] = {"progress", " waits for the next MPI call after "},
    [OG_FOR_RECEIVERS_PROGRESS] = {"progress", " waits for the next MPI call after "},
    [OG_FOR_MEMBERS_PROGRESS] = {"progress", " waits for the next MPI call after "},
    [OG_FOR_TARGETS_PROGRESS] = {"progress", " waits for its target to call MPI"},
};

static void put_call(og_writer *out, const og_names *names, uint32_t site, bool is_pooled)
{
    if (og_site_at(names, site).label == OG_NONE) {
        og_put(out, "an MPI call");
        return;
    }
    og_writer callers = {0};
    og_put_call(out, names, site, OG_NODE_COLLECTIVE);
    if (!is_pooled)
        og_put_telling_callers(&callers, names, site);
    og_put_text(out, og_writer_text(&callers), OG_TEXT_TERMINAL);
    og_writer_finish(&callers);
}

static bool is_same_call(const og_names *names, uint32_t a, uint32_t b)
{
    return og_site_at(names, a).label == og_site_at(names, b).label &&
           og_construct_key(names, a) == og_construct_key(names, b);
}

static bool has_cause(const og_names *names, const og_call_waits *waits)
{
    return !waits->is_for_nobody && waits->kind != OG_FOR_TARGETS_PROGRESS &&
           (waits->kind != OG_FOR_MEMBER ||
            !is_same_call(names, waits->call.site, waits->cause.site));
}

static void put_row_of_waits(og_writer *out, const og_dag *dag, const og_call_waits *waits)
{
    const og_names *names = &dag->names;
    og_put_number_cell(out, og_duration(waits->wait_ns).text, 9);
    og_put(out, "  ");
    put_call(out, names, waits->call.site, waits->rows > 1);
    if (waits->kind == OG_FOR_ROOT && is_same_call(names, waits->call.site, waits->cause.site)) {
        og_put(out, " waits for its root");
    } else if (has_cause(names, waits)) {
        og_put(out, wait_kinds[waits->kind].verb);
        put_call(out, names, waits->cause.site, waits->rows > 1);
    } else if (waits->kind == OG_FOR_TARGETS_PROGRESS) {
        og_put(out, wait_kinds[waits->kind].verb);
    }
    og_put(out, "\n           ");
    if (waits->count > 1)
        og_put_format(out, "%s times; longest ", og_grouped(waits->count).text);
    og_put_process_name(out, "in ", dag, waits->call.process);
    if (waits->is_for_nobody)
        og_put(out, "; too short for the clocks to tell for which rank");
    else
        og_put_process_name(out, ", for ", dag, waits->cause.process);
    if (waits->chain.links) {
        og_put_process_name(out, ", which had itself waited;\n           the delay began in ", dag,
                            waits->chain.origin.process);
        if (waits->chain.origin.site != OG_NONE) {
            og_put(out, ", before ");
            put_call(out, names, waits->chain.origin.site, false);
        }
    }
    og_put(out, "\n");
}

typedef struct {
    const char *key, *words;
    uint64_t ns;
} time_part;

typedef struct {
    time_part each[5];
} time_parts;

static time_parts parts_of(const og_mpi_time *time)
{
    return (time_parts){{{"wait_ns", "waiting", time->wait_ns},
                         {"transfer_ns", "transfer", time->transfer_ns},
                         {"file_ns", "file operations", time->file_ns},
                         {"unknown_ns", "unknown", time->unknown_ns},
                         {"set_up_ns", NULL, time->set_up_ns}}};
}

/* A note tells of MPI_Init and MPI_Finalize, which are the last part. */
static void put_mpi_time(og_writer *out, const og_dag *dag, const og_ranks *ranks)
{
    const time_parts parts = parts_of(&ranks->time);
    const uint64_t all_ns = dag->usage.in_mpi_ns - ranks->time.set_up_ns;
    bool is_first = true;
    for (const time_part *part = parts.each; part < parts.each + OG_COUNT(parts.each) - 1; part++) {
        if (part->ns <= all_ns / 200)
            continue;
        og_put_format(out, "%s%s %s", is_first ? "\nIn MPI, over all ranks: " : ", ",
                      og_duration(part->ns).text, part->words);
        is_first = false;
    }
    if (!is_first)
        og_put(out, "\n");
}

void og_put_call_waits(og_writer *out, const og_dag *dag, const og_ranks *ranks)
{
    const uint64_t notable_ns = dag->usage.elapsed_ns / NOTABLE_SHARE;
    if (ranks->waits)
        put_mpi_time(out, dag, ranks);
    for (size_t i = 0; i < OG_MIN(ranks->pooled_calls.count, (size_t)MAX_CALLS) &&
                       ranks->pooled_calls.items[i].wait_ns >= notable_ns;
         i++) {
        if (!i)
            og_put(out, "\nWaiting for other ranks, summed over all ranks:\n");
        put_row_of_waits(out, dag, &ranks->pooled_calls.items[i]);
    }
    for (size_t i = 0; i < OG_MIN(ranks->unknown_calls.count, (size_t)MAX_CALLS) &&
                       ranks->unknown_calls.items[i].wait_ns >= notable_ns;
         i++) {
        if (!i)
            og_put(out,
                   "\nWhere the trace cannot tell waiting from transfer, summed over all ranks:\n");
        og_put_number_cell(out, og_duration(ranks->unknown_calls.items[i].wait_ns).text, 9);
        og_put(out, "  ");
        put_call(out, &dag->names, ranks->unknown_calls.items[i].call.site, false);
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
    if (has_cause(&dag->names, waits))
        put_call_json(json, "for_call", dag, waits->cause.site, waits->rows > 1);
    og_json_text(json, "for", wait_kinds[waits->kind].name);
    og_json_number(json, "count", waits->count);
    og_json_number(json, "wait_ns", waits->wait_ns);
    og_json_number(json, "longest_ns", waits->longest_ns);
    og_json_number(json, "process", waits->call.process);
    if (!waits->is_for_nobody)
        og_json_number(json, "for_process", waits->cause.process);
    if (waits->chain.links) {
        og_json_open(json, "origin", '{');
        og_json_number(json, "process", waits->chain.origin.process);
        if (waits->chain.origin.site != OG_NONE)
            put_call_json(json, "call", dag, waits->chain.origin.site, false);
        og_json_number(json, "links", waits->chain.links);
        og_json_close(json, '}');
    }
    og_json_close(json, '}');
}

static void put_mpi_time_json(og_json *json, const og_dag *dag, const og_ranks *ranks, size_t max)
{
    const time_parts parts = parts_of(&ranks->time);
    og_json_open(json, "mpi_time", '{');
    for (const time_part *part = parts.each; part < parts.each + OG_COUNT(parts.each); part++)
        og_json_number(json, part->key, part->ns);
    og_json_close(json, '}');
    og_json_open(json, "mpi_unknown", '[');
    for (size_t i = 0; i < OG_MIN(ranks->unknown_calls.count, max); i++) {
        const og_call_waits *row = &ranks->unknown_calls.items[i];
        og_json_open(json, NULL, '{');
        put_call_json(json, "call", dag, row->call.site, false);
        og_json_number(json, "count", row->count);
        og_json_number(json, "time_ns", row->wait_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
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
        og_json_number(json, "mpi_transfer_ns", og_transfer_ns(process));
        og_json_number(json, "mpi_file_ns", process->file_ns);
        og_json_number(json, "mpi_unknown_ns", process->unknown_ns);
        og_json_number(json, "wait_ns", process->wait_ns);
        if (og_is_waiting_unknown(stats->dag, process))
            og_json_flag(json, "is_wait_unknown", true);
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
        if (ranks->time.file_ns)
            og_json_real(json, "files", ranks->files);
        og_json_close(json, '}');
        put_mpi_time_json(json, stats->dag, ranks, max);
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
