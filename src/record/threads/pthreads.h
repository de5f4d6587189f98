/* The program's own threads: their creation and their joins. */
#pragma once

/* In a forked child: forgets all that this folder knows of the parent's threads. */
void og_forget_pthreads(void);
