/* The cause that only several runs can show: work that grows with the cores. */
#include "advice/growth.h"
#include "advice/search.h"
#include "analysis/constructs.h"
#include "analysis/profile.h"

#include <math.h>

/* A line is named only if its growth is this many standard deviations of its samples. */
static const double min_deviations = 3;

static const og_grown_construct *grown_at(const og_search *search, uint32_t key)
{
    return &search->baseline->growth->list.items[key];
}

/* By part: the index of its construct in the growth's list, or OG_NONE. The caller frees it. */
static uint32_t *find_keys(const og_growth *growth, const og_parts *parts)
{
    og_id_map keys = {0};
    OG_EACH (each, growth->list)
        og_id_map_add(&keys, each->row->key);
    uint32_t *by_part = og_alloc(parts->list.count, sizeof *by_part);
    for (size_t i = 0; i < parts->list.count; i++)
        by_part[i] = og_id_map_get(&keys, parts->list.items[i].construct_key);
    og_id_map_free(&keys);
    return by_part;
}

static void deflate(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_parts parts = og_divide_into_parts(weights->dag);
    uint32_t *keys = find_keys(search->baseline->growth, &parts);
    for (uint32_t node = 0; node < og_node_count(&weights->dag->forest); node++) {
        const uint32_t key = keys[og_get(&parts.of_node, node)];
        if (key != OG_NONE && is_chosen[key])
            og_scale_node(weights, node,
                          og_ratio(grown_at(search, key)->due_ns, grown_at(search, key)->work_ns));
    }
    free(keys);
    og_parts_free(&parts);
}

/* What the samples say about a construct that has grown. */
typedef struct {
    uint32_t line; /* whose time has grown most; OG_NONE if none stands out */
    uint64_t grown_ns;
    /* Of the samples at that line or, without one, of the whole construct: */
    uint64_t ns, synchronising_ns, kernel_ns;
    uint32_t function; /* that has most of them, or OG_NONE */
    uint32_t synchroniser;
    uint64_t sampled_ns; /* of the whole construct */
} suspect;

static uint64_t growth_of_line(const og_series *series, const og_grown_construct *construct,
                               uint64_t key)
{
    const og_series_row *row = og_find_row(&series->lines, key);
    const og_size *largest = &OG_LAST(series->sizes);
    const uint64_t ns = og_median_of(largest, row, OG_WORK_NS);
    const uint64_t due = og_due_work_ns(series, largest, row);
    const double period = og_ratio(ns, og_median_of(largest, row, OG_PIECES));
    const uint64_t grown = og_saturating_sub(ns, due);
    if ((double)grown > min_deviations * sqrt((double)(ns + due) * period))
        return grown;
    /* A line that alone takes much longer than its whole construct should has grown, however few
     * its samples are. */
    const uint64_t at_least = og_saturating_sub(ns, construct->due_ns);
    return at_least > (construct->work_ns - construct->due_ns) / 4 ? at_least : 0;
}

/* Whether a function is known to take a lock or to update a shared word. */
static bool synchronises(const og_names *names, uint32_t function)
{
    static const char *const in_any[] = {
        "atomic",  "_lock",       "spinlock",         "mutex",     "futex",
        "_unlock", "_Sp_counted", "exchange_and_add", "fetch_add", "compare_exchange"};
    static const char *const in_runtime[] = {
        "rand",   "alloc", "free", "operator new", "operator delete", "_IO_",     "printf",
        "fwrite", "putc",  "getc", "puts",         "locale",          "localtime"};
    const char *name = og_name_of_function(names, function);
    for (size_t i = 0; i < OG_COUNT(in_any); i++)
        if (strstr(name, in_any[i]))
            return true;
    for (size_t i = 0; i < OG_COUNT(in_runtime) && og_is_of_runtime(names, function); i++)
        if (strstr(name, in_runtime[i]))
            return true;
    return false;
}

/* The outermost such function inside the stack's place, or OG_NONE. */
static uint32_t find_synchroniser(const og_dag *dag, uint32_t stack)
{
    const og_stack_frame *place = og_frame_of_place(dag, stack);
    uint32_t found = OG_NONE;
    for (const og_stack_frame *frame = og_frame_at(&dag->samples, stack);;
         frame = og_frame_at(&dag->samples, frame->caller)) {
        if (synchronises(&dag->names, frame->function))
            found = frame->function;
        if (frame == place || frame->caller == OG_NONE)
            return found;
    }
}

/* Adds to a function's time, and returns the heavier of it and `heaviest`. */
static uint32_t weigh(uint64_t *by_site, uint32_t heaviest, uint32_t function, uint64_t ns)
{
    by_site[function] += ns;
    return heaviest == OG_NONE || by_site[function] > by_site[heaviest] ? function : heaviest;
}

/* `ns` is by frame. */
static void look_at_stacks(suspect *found, const og_dag *dag, const uint64_t *ns)
{
    uint64_t *named = og_alloc(dag->names.sites.count, sizeof *named);
    uint64_t *synchronising = og_alloc(dag->names.sites.count, sizeof *synchronising);
    for (uint32_t stack = 0; stack < dag->samples.tree.frames.count; stack++) {
        if (!ns[stack] || (found->line != OG_NONE &&
                           og_line_key(&dag->names, og_frame_of_place(dag, stack)->line) !=
                               og_line_key(&dag->names, found->line)))
            continue;
        const uint32_t synchroniser = find_synchroniser(dag, stack);
        found->ns += ns[stack];
        found->function =
            weigh(named, found->function, og_named_function(&dag->samples, stack), ns[stack]);
        if (synchroniser != OG_NONE) {
            found->synchronising_ns += ns[stack];
            found->synchroniser =
                weigh(synchronising, found->synchroniser, synchroniser, ns[stack]);
        } else if (og_is_kernel(&dag->names, og_frame_at(&dag->samples, stack)->function)) {
            found->kernel_ns += ns[stack];
        }
    }
    if (found->function != OG_NONE && named[found->function] < found->ns / 2)
        found->function = OG_NONE;
    OG_FREE(named, synchronising);
}

static suspect find_suspect(const og_search *search, const og_parts *parts,
                            const og_grown_construct *grown_construct)
{
    const uint64_t construct = grown_construct->row->key;
    const og_dag *dag = search->dag;
    suspect found = {OG_NONE, .function = OG_NONE, .synchroniser = OG_NONE};
    uint64_t *ns = og_alloc(dag->samples.tree.frames.count, sizeof *ns);
    OG_EACH (sample, dag->samples.list)
        if (og_part_at(parts, sample->node)->construct_key == construct)
            ns[sample->frame] += sample->ns;
    for (uint32_t stack = 0; stack < dag->samples.tree.frames.count; stack++) {
        found.sampled_ns += ns[stack];
        const uint32_t line = ns[stack] ? og_frame_of_place(dag, stack)->line : OG_NONE;
        if (!og_is_own_source(og_file_of(&dag->names, line)))
            continue;
        const uint64_t grown = growth_of_line(search->baseline->growth->series, grown_construct,
                                              og_key_of_line_in(&dag->names, construct, line));
        if (grown > found.grown_ns) {
            found.grown_ns = grown;
            found.line = line;
        }
    }
    look_at_stacks(&found, dag, ns);
    free(ns);
    return found;
}

/* Writes the likely cause, and returns its cure. The evidence is weighed from the surest down. */
static const char *guess_cause(og_writer *out, const og_search *search,
                               const og_grown_construct *grown, const suspect *seen)
{
    const og_series *series = search->baseline->growth->series;
    const og_series_run *small = series->sizes.items[0].median;
    const og_series_run *large = OG_LAST(series->sizes).median;
    const og_names *names = &search->dag->names;
    const uint64_t grown_ns = grown->work_ns - grown->due_ns;
    const uint64_t half_ns = (seen->line == OG_NONE ? grown_ns : seen->grown_ns) / 2;
    const char *who = large->ranks > OG_MAX(small->ranks, 1U) ? "rank" : "thread";
    const bool is_asleep =
        large->blocked_ns > grown_ns / 2 && seen->sampled_ns < grown->work_ns / 2;
    if (seen->synchronising_ns > OG_MIN(half_ns, seen->ns / 2) && seen->synchroniser != OG_NONE) {
        og_put_format(out,
                      "The time goes to %.100s, so the threads probably fight over a lock or an "
                      "atomic inside it",
                      og_name_of_function(names, seen->synchroniser));
        return "Give each thread its own state for that function, or call it less often,";
    }
    if (grown->is_repeated) {
        og_put_format(out,
                      "Each %s takes as long as in the smallest run, so every %s probably does "
                      "the same work%s",
                      who, who,
                      is_asleep ? ""
                                : "; that is a guess, as a full memory bus or a shared cache line "
                                  "would look the same");
        return "Divide that work (if the input grew, give --weak instead)";
    }
    if (grown->due_ns < grown->work_ns / 2 &&
        !og_median_of(series->sizes.items, grown->row, OG_WORK_NS)) {
        og_put_format(out,
                      "The smallest run never reaches this code, so it is probably work that each "
                      "further %s adds",
                      who);
        return "Do that work only once, or overlap it with other work,";
    }
    if (is_asleep) {
        og_put_format(out,
                      "The %ss are asleep or in I/O for longer; a guess is that they share a file, "
                      "a device or a lock that the trace does not show",
                      who);
        return "Let fewer of them use that resource at a time, or give each its own,";
    }
    if (seen->kernel_ns > half_ns) {
        og_put(out, "The time goes to the kernel; a guess is that system calls or page faults hold "
                    "each other up");
        return "Make fewer system calls there, and reuse memory,";
    }
    /* Threads that only queue for memory are together no slower than one. */
    if (!large->ranks && !series->is_weak &&
        og_ratio(grown->work_ns, grown->due_ns) > og_ratio(large->cores, small->cores)) {
        og_put(out, "More threads make this code slower, so a guess is that they write to one "
                    "cache line: an atomic, a lock, or false sharing");
        return "Give each thread its own copy of the data, 128 bytes apart,";
    }
    og_put(out,
           "The trace does not show why; a guess is memory: its bandwidth, a shared cache line, "
           "or cores that share caches");
    return "Move less data, and keep each thread's data apart,";
}

/* The construct is named only if the finding's place is another. */
static void put_growth(og_writer *out, const og_series *series, const og_grown_construct *grown,
                       bool has_line)
{
    static const char *const subjects[OG_PART_KIND_COUNT][2] = {
        [OG_CODE_PART] = {"", "the "},
        [OG_PROCESS_PART] = {"these processes", "the processes of "},
        [OG_THREADS_PART] = {"these threads", "the threads of "},
        [OG_TASKS_PART] = {"these tasks", "the tasks of "},
        [OG_REGION_PART] = {"this region", "the region at "},
        [OG_LOOP_PART] = {"this loop", "the loop at "}};
    const og_series_row *row = grown->row;
    const bool names_it = has_line || row->kind == OG_CODE_PART;
    const uint64_t first = series->sizes.items[0].cores;
    og_put_format(out, "the work of %s%.200s is %s on %s cores, against %s ",
                  names_it && !*row->place ? "" : og_text_or(subjects[row->kind][names_it], ""),
                  names_it ? row->name : "", og_duration(grown->work_ns).text,
                  og_grouped(OG_LAST(series->sizes).cores).text, og_duration(grown->due_ns).text);
    og_put_counted(out, series->is_weak ? "at the pace of " : "on ", first, "core");
}

static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const og_names *names = &search->dag->names;
    const og_grown_construct *grown = grown_at(search, key);
    og_parts parts = og_divide_into_parts(search->dag);
    const suspect seen = find_suspect(search, &parts, grown);
    og_finding *found = &fix->finding;
    found->site = seen.line == OG_NONE ? grown->site : seen.line;
    found->name = og_copy(grown->row->name);
    found->time_ns = sum->other_ns;
    og_writer text = {0};
    put_growth(&text, search->baseline->growth->series, grown, seen.line != OG_NONE);
    if (seen.line != OG_NONE)
        og_put_format(&text, "; this line has %.0f%% of the growth",
                      100 * fmin(og_ratio(seen.grown_ns, grown->work_ns - grown->due_ns), 1));
    if (seen.function != OG_NONE && seen.function != seen.synchroniser)
        og_put_format(&text, ", mostly in %.100s", og_name_of_function(names, seen.function));
    og_put(&text, ". ");
    found->cure = guess_cause(&text, search, grown, &seen);
    found->evidence = og_take_text(&text);
    og_parts_free(&parts);
}

static uint32_t site_of_key(const og_search *search, uint32_t key)
{
    return grown_at(search, key)->site;
}

void og_propose_less_work(og_search *search)
{
    static const og_cause cause = {OG_WORK_INFLATION, describe, deflate, .pools_small_ones = true,
                                   .site_of_key = site_of_key};
    const og_growth *growth = search->baseline->growth;
    if (!growth || !growth->list.count)
        return;
    const og_tallies tallies = og_tallies_new(growth->list.count);
    OG_EACH (each, growth->list) {
        const uint64_t grown = each->work_ns - each->due_ns;
        const uint64_t time = og_median_of(&OG_LAST(growth->series->sizes), each->row, OG_TIME_NS);
        og_tally_up(&tallies, (size_t)(each - growth->list.items), 0,
                    (og_tally){og_scaled(time, og_ratio(grown, each->work_ns)), grown, .count = 1});
    }
    og_propose(search, &cause, tallies);
}
