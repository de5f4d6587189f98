#include "analysis/timeline/rows.h"

typedef struct {
    uint64_t start_ns, end_ns;
    uint32_t command; /* a site, until the commands are numbered */
    uint32_t number;  /* within its process */
    uint32_t thread;
} life;

typedef OG_ARRAY(life) lives;

static void add_row(og_thread_rows *self, uint32_t thread)
{
    self->of_thread[thread] = (uint32_t)self->list.count;
    OG_PUSH(self->list, (og_thread_row){thread, 1});
}

OG_COMPARATOR(compare_starts, life, OG_ASCENDING(start_ns), OG_ASCENDING(thread))

/* In the order in which they first start. */
static void number_commands(lives all)
{
    og_id_map numbers = {0};
    OG_SORT(all, compare_starts);
    OG_EACH (each, all)
        each->command = og_id_map_number(&numbers, each->command);
    og_id_map_free(&numbers);
}

OG_COMPARATOR(compare_lives, life, OG_ASCENDING(command), OG_ASCENDING(number),
              OG_ASCENDING(start_ns), OG_ASCENDING(thread))

/* Each thread gets the first row of its kind that is free. */
static void pack_rows(og_thread_rows *self, lives all)
{
    number_commands(all);
    OG_SORT(all, compare_lives);
    uint64_t *ends_ns = og_alloc(all.count, sizeof *ends_ns); /* by row */
    size_t first = 0;
    OG_EACH (each, all) {
        if (each > all.items &&
            (each[-1].command != each->command || each[-1].number != each->number))
            first = self->list.count;
        size_t row = first;
        while (row < self->list.count && ends_ns[row] > each->start_ns)
            row++;
        if (row == self->list.count)
            OG_PUSH(self->list, (og_thread_row){each->thread, 0});
        self->list.items[row].thread_count++;
        self->of_thread[each->thread] = (uint32_t)row;
        ends_ns[row] = each->end_ns;
    }
    free(ends_ns);
}

static bool is_shown(const og_dag *dag, const og_thread *thread)
{
    const og_process *process = &dag->processes.items[thread->process];
    return thread->is_busy && (!dag->is_narrowed || process->elapsed_ns);
}

og_thread_rows og_thread_rows_of(const og_dag *dag)
{
    og_thread_rows self = {.of_thread = og_alloc_none(dag->threads.count)};
    lives all = {0};
    for (uint32_t i = 0; i < dag->threads.count; i++) {
        const og_thread *thread = &dag->threads.items[i];
        const og_process *process = &dag->processes.items[thread->process];
        if (is_shown(dag, thread) && !thread->is_stream)
            OG_PUSH(all, (life){process->start_ns, process->start_ns + process->elapsed_ns,
                                process->command, thread->number, i});
    }
    if (dag->has_child_processes && all.count > OG_MAX_LANES)
        pack_rows(&self, all);
    else
        OG_EACH (each, all)
            add_row(&self, each->thread);
    for (uint32_t i = 0; i < dag->threads.count; i++)
        if (is_shown(dag, &dag->threads.items[i]) && dag->threads.items[i].is_stream)
            add_row(&self, i);
    free(all.items);
    return self;
}

void og_thread_rows_free(og_thread_rows *rows)
{
    OG_FREE(rows->list.items, rows->of_thread);
}

void og_put_row_name(og_writer *out, const og_dag *dag, og_thread_row row)
{
    const og_thread *thread = &dag->threads.items[row.thread];
    const char *command = og_command_of(dag, thread->process);
    if (dag->processes.count > 1) {
        if (command)
            og_put_format(out, "%s, ", command);
        if (row.thread_count > 1)
            og_put_format(out, "%s processes", og_grouped(row.thread_count).text);
        else
            og_put_process(out, thread->process, dag->processes.items[thread->process].rank);
        /* A command's main thread goes without saying. */
        if (command && !thread->number && !thread->is_stream)
            return;
        og_put(out, ", ");
    }
    og_put_thread(out, thread);
}
