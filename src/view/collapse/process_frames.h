/* The frames of processes in a collapsed view, where one may stand for several. */
#pragma once

#include "view/view.h"

/* Tells each frame how many processes look like its own, and whether they work as long. Where only
 * parts of processes have merged, no such frame would be true, and all are taken away. The view
 * must have frames of its own. */
void og_settle_process_frames(og_view *view);
