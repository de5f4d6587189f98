/* The wrappers add up to 600 bytes of stack to each task that runs inside another. A
 * deep recursion that fits its stack alone must not overflow it for that. */
#pragma once

/* Runs body(data): on this stack, or on a further one if the wrappers have taken much of this. */
void og_run_task_body(void (*body)(void *), void *data);
