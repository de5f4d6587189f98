/* The wrappers add up to 600 bytes of stack to each task that runs inside another. A
 * deep recursion that fits its stack alone must not overflow it for that. */
#pragma once

/* Runs body(data) on this stack, or on an extra stack if the wrappers have used much of this
 * one. */
void og_run_task_body(void (*body)(void *), void *data);
