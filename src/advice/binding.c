#include "advice/binding.h"

/* The processes of one host or, within that, of one binding. */
typedef struct {
    const og_process *first;
    uint64_t processes, threads;
    uint64_t cores; /* that they were allowed at their starts, added up */
} group;

typedef OG_ARRAY(group) groups;

static groups list_groups(const og_dag *dag, bool by_binding)
{
    groups all = {0};
    og_id_map numbers = {0};
    OG_EACH (process, dag->processes) {
        const og_binding *binding = &process->binding;
        if (!binding->cores || !process->threads)
            continue;
        uint64_t key = og_hash(0, process->host);
        if (by_binding)
            key = og_hash(og_hash(og_hash(key, binding->first_core), binding->last_core),
                          binding->cores);
        const uint32_t number = og_id_map_number(&numbers, key);
        if (number >= all.count)
            OG_PUSH(all, (group){.first = process});
        group *own = &all.items[number];
        own->processes++;
        own->cores += process->cores;
        own->threads += by_binding ? OG_MIN(binding->threads, process->threads) : process->threads;
        /* Processes may have run one after another. */
        own->threads = OG_MIN(own->threads, dag->usage.threads);
    }
    og_id_map_free(&numbers);
    return all;
}

/* The binding with most threads for each core, if it has too many and leaves cores out. Otherwise
 * `first` is NULL. */
static group find_crowd(const og_dag *dag)
{
    const groups all = list_groups(dag, true);
    group found = {0};
    double most = 1;
    OG_EACH (each, all) {
        const og_binding *binding = &each->first->binding;
        if (binding->cores < binding->available && og_ratio(each->threads, binding->cores) > most) {
            most = og_ratio(each->threads, binding->cores);
            found = *each;
        }
    }
    free(all.items);
    return found;
}

/* The host of that process or, with NULL, the one with most threads. */
static group find_host(const og_dag *dag, const og_process *process)
{
    const groups all = list_groups(dag, false);
    group found = {0};
    OG_EACH (each, all)
        if (process ? each->first->host == process->host : each->threads > found.threads)
            found = *each;
    free(all.items);
    return found;
}

static void put_crowd(og_writer *out, const og_dag *dag, const group *crowd)
{
    const og_binding *binding = &crowd->first->binding;
    const bool has_ranks = !dag->shares_cores && crowd->processes > 1;
    if (has_ranks)
        og_put_format(out, "%s ranks", og_grouped(crowd->processes).text);
    if (!has_ranks || crowd->threads > crowd->processes)
        og_put_counted(out, has_ranks ? " with " : "", crowd->threads, "thread");
    og_put_format(out, " are bound to the same %s of the %s available cores",
                  og_grouped(binding->cores).text, og_grouped(binding->available).text);
}

static const char wider_ranks[] =
    "Give each rank a core of its own for each of its N threads, as mpirun --map-by slot:PE=N or "
    "srun -c N does,";
static const char wider_start[] =
    "Start the program with more cores (drop taskset or numactl, or use srun -c N)";

static const char *cure_for(const og_dag *dag, const group *crowd)
{
    const og_process *process = crowd->first;
    if (!dag->shares_cores && crowd->processes > 1 && process->threads == 1)
        return "Bind each rank to a core of its own, as mpirun --bind-to core or srun "
               "--cpu-bind=cores does,";
    if (!dag->shares_cores && crowd->processes > 1)
        return wider_ranks;
    if (process->binding.cores < process->cores)
        return process->is_plain
                   ? "Let the program bind each thread to a core of its own, or bind none,"
                   : "Bind each thread to a core of its own, with OMP_PLACES=cores and "
                     "OMP_PROC_BIND=spread and no other binding in the program,";
    return dag->shares_cores ? wider_start : wider_ranks;
}

void og_fit_to_binding(og_fix *fix, const og_search *search, uint64_t gain_ns)
{
    const og_dag *dag = search->dag;
    const group crowd = find_crowd(dag);
    const group host = find_host(dag, crowd.first);
    const uint64_t available = host.first ? host.first->binding.available : 0;
    if (!available || (!crowd.first && host.threads <= available))
        return;
    og_writer text = {0};
    og_put_format(&text, "%s; ", fix->finding.evidence);
    if (crowd.first) {
        put_crowd(&text, dag, &crowd);
        fix->finding.cure = cure_for(dag, &crowd);
    } else {
        og_put_format(&text, "%s threads", og_grouped(host.threads).text);
        og_put_counted(&text, " share ", available, "core");
        fix->finding.cure =
            og_keep_cure(search, og_format("Run the program on %s cores that nothing else uses",
                                           og_grouped(host.threads).text));
    }
    free(fix->finding.evidence);
    fix->finding.evidence = og_take_text(&text);
    if (!crowd.first)
        return;
    /* A better binding gives no more cores than there are. */
    uint64_t work = 0;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++)
        work += og_get(&search->weights.work_ns, node);
    const uint64_t on_cores = og_saturating_sub(og_run_sum(dag, work), dag->usage.rest.blocked_ns);
    const uint64_t least_ns =
        og_scaled(on_cores / available, og_ratio(host.threads, dag->usage.threads));
    const uint64_t unbound_ns = og_saturating_sub(dag->usage.elapsed_ns, gain_ns);
    if (host.threads > available)
        fix->cost_share = og_ratio(og_saturating_sub(least_ns, unbound_ns), gain_ns);
}

/* By default, OpenMP starts a thread for each core that the process is bound to. */
static bool is_held_back(const og_dag *dag, const group *host)
{
    return host->first && !host->first->is_plain && host->cores < host->first->binding.available &&
           host->threads >= host->cores && og_run_any(dag, dag->intervals.count);
}

char *og_note_binding_of(const og_dag *dag, bool has_finding)
{
    const group crowd = find_crowd(dag);
    if (crowd.first && has_finding)
        return NULL;
    const group host = find_host(dag, NULL);
    og_writer text = {0};
    const char *cure = dag->shares_cores ? wider_start : wider_ranks;
    const char *aim = "to let OpenMP use the other cores";
    if (crowd.first && !crowd.first->is_plain) {
        put_crowd(&text, dag, &crowd);
        cure = cure_for(dag, &crowd);
        aim = "so that they need not take turns";
    } else if (is_held_back(dag, &host)) {
        og_put_format(&text, "The %s bound to %s of the %s available cores",
                      dag->shares_cores || host.processes == 1 ? "program is"
                                                               : "ranks of a host are",
                      og_grouped(host.cores).text, og_grouped(host.first->binding.available).text);
    } else {
        return NULL;
    }
    og_put_format(&text, ". %s %s.", cure, aim);
    return og_take_text(&text);
}

bool og_shares_cores_with_ranks(const og_dag *dag, uint32_t process)
{
    const og_process *own = &dag->processes.items[process];
    const group host = find_host(dag, own);
    return !dag->shares_cores && host.processes > 1 && host.cores > own->binding.available;
}
