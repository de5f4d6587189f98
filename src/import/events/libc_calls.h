/* Which regions are calls of libc for threads and processes. */
#pragma once

#include "import/event_reader.h"

/* One of the kinds from OG_SITE_THREAD_CREATE on, or 0 for any other region. */
og_site_kind og_kind_of_call(const og_archive *archive, const og_region *region);
