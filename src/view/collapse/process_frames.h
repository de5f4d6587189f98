/* The frames of processes in a collapsed view, where one frame may stand for several processes. */
#pragma once

#include "view/view.h"

/* Sets how many processes each frame stands for, and how unevenly they work. If only parts of
 * processes have merged, such frames would mislead, so all process frames are removed. The view
 * must have frames of its own. */
void og_settle_process_frames(og_view *view);
