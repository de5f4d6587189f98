/* Each hook runs in this order. The build takes the files from here. */
PARADIGM(og_tasks_paradigm, "tasks/tasks.c")
PARADIGM(og_slices_paradigm, "tasks/slices.c")
PARADIGM(og_devices_paradigm, "devices/devices.c")
PARADIGM(og_teams_paradigm, "tasks/teams.c")
PARADIGM(og_dependences_paradigm, "tasks/dependences.c")
PARADIGM(og_pthreads_paradigm, "tasks/pthreads.c")
PARADIGM(og_mpi_paradigm, "mpi/mpi.c")
PARADIGM(og_stops_paradigm, "tasks/stops.c")
