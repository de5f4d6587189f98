/* The schedules of loops, as the calls of gcc and clang state them. */
#pragma once

#include "record/openmp/wrapper.h"

/* `rest` are the arguments after the loop's bounds, or NULL if they are not known. */
og_schedule og_schedule_of_gcc(const og_wrapped_call *in, const og_word *rest);
/* `type` is libomp's sched_type. */
og_schedule og_schedule_of_clang(const og_wrapped_call *in, int32_t type, int64_t chunk);
