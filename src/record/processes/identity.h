/* What tells this process from the others of its run. */
#pragma once

#include "journal/layout.h"

/* Fills in the host, the clock, the pid namespace and the cores. Signal-safe. */
void og_describe_surroundings(og_journal_head *head);
