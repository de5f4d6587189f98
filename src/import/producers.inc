/* The first that recognises an archive reads it. The last takes any.
 * The build takes the files from here. */
PRODUCER(og_otter_task_graph, "otter_task_graph.c")
PRODUCER(og_otter_openmp, "otter_openmp.c")
PRODUCER(og_recorder, "recorder.c")
PRODUCER(og_scorep, "scorep.c")
PRODUCER(og_eztrace_ompt, "eztrace.c")
PRODUCER(og_eztrace_openmp, "eztrace.c")
PRODUCER(og_eztrace, "eztrace.c")
PRODUCER(og_apex, "apex.c")
PRODUCER(og_machine_sampler, "machine_sampler.c")
PRODUCER(og_plain_otf2, "plain_otf2.c")
