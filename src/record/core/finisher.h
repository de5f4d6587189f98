/* Without `record` around it, a process has its own journal finished as it exits. */
#pragma once

/* Runs `otter-graph record --finish`, and waits for it. Says so if no archive comes of that. */
void og_run_finisher(const char *folder);
