/* Traces of regular shapes, in any size. */
#pragma once

#include "tracers.h"

/* Writes FOLDER/trace.otf2. False if there is no such shape. */
bool write_shape(const char *name, uint64_t size, const char *folder);
