/* Looks at what each module imports from OpenMP and MPI, as it is loaded.
 *
 * - A program may test whether a function exists, by a weak reference or by dlsym. A wrapper for a
 *   function that no library has would fool it, so such wrappers are taken out of its sight. Only
 *   omp_control_tool stays, which the recorder provides for libgomp.
 * - A call that the recorder does not know may wait, and its time would pass as work. The trace
 *   names those that the program imports. */
#pragma once

/* For when libomp has loaded the recorder as a tool, without LD_PRELOAD: points the OpenMP calls of
 * all modules but `runtime` at the wrappers. It is quick if no module has been loaded since the
 * last call. */
void og_redirect_openmp_calls(const void *runtime);
