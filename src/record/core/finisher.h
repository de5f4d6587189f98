/* A process that was not started by `otter-graph record` has its journal turned into an archive as
 * it exits. */
#pragma once

/* Runs `otter-graph record --finish`, and waits for it. Warns if that leaves no archive. */
void og_run_finisher(const char *folder);
