/* The first that recognises an archive reads it. The last takes any. */
PRODUCER(og_otter_task_graph)
PRODUCER(og_otter_openmp)
PRODUCER(og_recorder)
PRODUCER(og_scorep)
PRODUCER(og_eztrace_ompt)
PRODUCER(og_eztrace_openmp)
PRODUCER(og_plain_otf2)
