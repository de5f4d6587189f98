#include "tracers.h"

const char *const form_names[FORM_COUNT] = {"otter-2021",   "otter-0.2",  "otter-2024",
                                            "otter-serial", "graph-2023", "graph-2024",
                                            "graph-modes",  "scorep"};

#define OPENMP .max_threads = 3, .has_nested_teams = true, .has_groups = true, .has_untied = true

const features form_features[FORM_COUNT] = {
    [FORM_OTTER_2021] = {OPENMP, .has_undeferred = true, .has_tasks_outside_teams = true},
    [FORM_OTTER_02] = {OPENMP, .has_undeferred = true, .has_tasks_outside_teams = true,
                       .has_untied_groups = true},
    [FORM_OTTER_2024] = {OPENMP, .has_undeferred = true, .has_untied_groups = true},
    [FORM_OTTER_SERIAL] = {.max_threads = 1,
                           .has_groups = true,
                           .has_descendant_waits = true,
                           .runs_tasks_at_once = true},
    [FORM_GRAPH_2023] = {.has_tasks_outside_teams = true,
                         .has_descendant_waits = true,
                         .runs_tasks_at_once = true},
    [FORM_GRAPH_2024] = {.has_tasks_outside_teams = true,
                         .has_descendant_waits = true,
                         .has_dependences = true},
    [FORM_GRAPH_MODES] = {.has_tasks_outside_teams = true,
                          .has_descendant_waits = true,
                          .has_yields = true,
                          .moves_waiting_tasks = true},
    [FORM_SCOREP] = {OPENMP, .has_untied_groups = true},
};

void write_run(const char *folder, trace_form form, const program *code, const execution *result)
{
    archive *out = archive_open(folder);
    if (form == FORM_SCOREP)
        write_scorep(out, code, result);
    else if (form == FORM_GRAPH_2023 || form == FORM_GRAPH_2024 || form == FORM_GRAPH_MODES)
        write_otter_task_graph(out, form, code, result);
    else
        write_otter_openmp(out, form, code, result);
    archive_close(out);
}

void write_random_trace(const char *folder, trace_form form, uint64_t seed)
{
    program code = random_program(seed, form_features[form]);
    execution result = random_run(&code, seed);
    write_run(folder, form, &code, &result);
    run_free(&result);
    program_free(&code);
}
