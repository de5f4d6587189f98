#include "shapes.h"

enum {
    STEP_WIDTH = 10,
    STENCIL_WIDTH = 16,
    TICKS = 1000
};

static void write_fan(annotator *run, uint64_t tasks)
{
    for (uint64_t task = 1; task <= tasks; task++)
        annotate_leaf(run, 0, task, 10, TICKS);
    annotate_wait(run, 0, false, "discrete");
}

static void write_chain(annotator *run, uint64_t tasks)
{
    for (uint64_t task = 1; task <= tasks; task++) {
        annotate_create(run, task - 1, task, "", 10);
        annotate_start(run, task);
        run->time += TICKS;
    }
    for (uint64_t task = tasks; task > 0; task--) {
        annotate_end(run, task);
        annotate_wait(run, task - 1, false, "discrete");
    }
}

/* Halves the tasks again and again; not evenly, so that few subtrees are alike. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_below(annotator *run, uint64_t parent, uint64_t tasks)
{
    const uint64_t sizes[] = {tasks - tasks * 2 / 5, tasks * 2 / 5};
    uint64_t task = parent + 1;
    for (uint32_t half = 0; half < 2 && sizes[half]; task += sizes[half++]) {
        annotate_create(run, parent, task, "", 10 + half);
        annotate_start(run, task);
        run->time += TICKS;
        write_below(run, task, sizes[half] - 1);
        annotate_end(run, task);
    }
    if (tasks)
        annotate_wait(run, parent, false, "discrete");
}

static void write_recursion(annotator *run, uint64_t tasks)
{
    write_below(run, 0, tasks);
}

static void write_steps(annotator *run, uint64_t tasks)
{
    for (uint64_t task = 1; task <= tasks; task++) {
        annotate_leaf(run, 0, task, 10, TICKS);
        if (task % STEP_WIDTH == 0)
            annotate_wait(run, 0, false, "discrete");
    }
}

static void write_stencil(annotator *run, uint64_t tasks)
{
    for (uint64_t task = 1; task <= tasks; task++) {
        annotate_leaf(run, 0, task, 10, TICKS);
        const uint64_t cell = (task - 1) % STENCIL_WIDTH;
        for (uint64_t from = cell - (cell > 0);
             task > STENCIL_WIDTH && from <= OG_MIN(cell + 1, STENCIL_WIDTH - 1); from++)
            annotate_dependence(run, task - STENCIL_WIDTH - cell + from, task);
    }
}

static void write_threads(annotator *run, uint64_t threads)
{
    for (uint64_t task = 1; task < threads; task++) {
        run->thread = (uint32_t)task;
        annotate_leaf(run, 0, task, 10, TICKS);
    }
}

/* Rank 0 has one task; every other rank has two, and waits for them. */
static void write_processes(annotator *run, uint64_t processes)
{
    run->out->threads_per_process = 1;
    annotate_leaf(run, 0, 1, 5, TICKS);
    for (run->thread = 1; run->thread < processes; run->thread++) {
        annotate_create(run, OG_NO_TASK, 0, "OTTER ROOT TASK (main:1)", 1);
        annotate_start(run, 0);
        write_fan(run, 2);
        annotate_end(run, 0);
    }
}

bool write_shape(const char *name, uint64_t size, const char *folder)
{
    static const struct {
        const char *name;
        void (*write)(annotator *run, uint64_t size);
    } shapes[] = {
        {"fan", write_fan},
        {"chain", write_chain},
        {"recursion", write_recursion},
        {"steps", write_steps},
        {"stencil", write_stencil},
        {"threads", write_threads},
        {"processes", write_processes},
    };
    for (size_t i = 0; i < OG_COUNT(shapes); i++) {
        if (strcmp(name, shapes[i].name) == 0) {
            annotator run = annotate_root(folder);
            shapes[i].write(&run, size);
            annotate_finish(&run);
            return true;
        }
    }
    return false;
}
