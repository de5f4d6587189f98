/* All that the running attempt has taken and not given back. Any of its threads may call these. */
#pragma once

#include "base/memory.h"

/* Also tells resources apart that have the same address or number. */
typedef void og_release(void *resource);

/* False if there is no memory to note it in. */
OG_MUST_CHECK bool og_ledger_add(void *resource, og_release *release);
/* Returns whether it was there. */
bool og_ledger_remove(void *resource, og_release *release);

/* These two are for when no other thread is at work. */

/* Releases everything but what `spared` releases; NULL spares nothing. */
void og_ledger_release_all_but(og_release *spared);
/* Forgets what is left, which now has other owners. */
void og_ledger_clear(void);
