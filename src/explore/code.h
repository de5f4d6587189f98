/* The user's code around a line. */
#pragma once

#include "base/names.h"
#include "format/json.h"

/* Writes "file" and "line" and, if the file lies in `folder` and has that line, "first_line" and
 * "lines". A trace may name any path, so no file outside the folder is opened. */
void og_put_code(og_json *json, const char *folder, const og_names *names, uint32_t site);
