/* The readers of OTF2's own events. They get each event in this order.
 * The build takes the files from here. */
READER(og_function_reader, "events/functions.c")
READER(og_sample_reader, "events/samples.c")
READER(og_lock_reader, "events/locks.c")
READER(og_device_reader, "events/devices.c")
READER(og_thread_reader, "events/threads.c")
READER(og_openmp_reader, "events/openmp.c")
READER(og_pthread_reader, "events/pthreads.c")
READER(og_mpi_reader, "events/mpi.c")
