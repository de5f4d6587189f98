/* POSIX semaphores. */
#pragma once

/* In a forked child, whose journal has yet to give the value of each private semaphore. */
void og_forget_semaphores(void);
