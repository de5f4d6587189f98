/* Tar and zip files. */
#pragma once

#include "base/diagnosis.h"

/* Unpacks into `folder`, which is empty, and notes every path as scratch. Stops at the first fault
 * of the packed file, which goes in the diagnosis. Returns 0, or the errno of a failed write. */
OG_MUST_CHECK int og_unpack(const char *path, const char *folder, og_diagnosis *diagnosis);
