/* Keeps the recorder's own calls of libc out of sight of a program's sanitizer. That would take
 * them for the program's, also in a thread that it has not yet set up. */
#pragma once

/* Call it before the program has a second thread. It does nothing the second time. */
void og_bypass_sanitizer(void);
