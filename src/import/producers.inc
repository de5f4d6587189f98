/* The first that recognises an archive reads it. The last takes any.
 * The build takes the files from here. */
PRODUCER(og_otter_task_graph, "tracers/otter_task_graph.c")
PRODUCER(og_otter_openmp, "tracers/otter_openmp.c")
PRODUCER(og_recorder, "tracers/recorder.c")
PRODUCER(og_scorep, "tracers/scorep.c")
PRODUCER(og_eztrace_ompt, "tracers/eztrace.c")
PRODUCER(og_eztrace_openmp, "tracers/eztrace.c")
PRODUCER(og_eztrace, "tracers/eztrace.c")
PRODUCER(og_apex, "tracers/apex.c")
PRODUCER(og_machine_sampler, "tracers/machine_sampler.c")
PRODUCER(og_plain_otf2, "tracers/plain_otf2.c")
