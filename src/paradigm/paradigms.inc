/* Each hook runs in this order. The build takes the files from here. */
PARADIGM(og_thread_events, "thread_events.c")
PARADIGM(og_tasks_paradigm, "tasks.c")
PARADIGM(og_teams_paradigm, "teams.c")
PARADIGM(og_dependences_paradigm, "dependences.c")
PARADIGM(og_pthreads_paradigm, "pthreads.c")
PARADIGM(og_mpi_paradigm, "mpi.c")
PARADIGM(og_stops_paradigm, "stops.c")
