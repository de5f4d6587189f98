#include "view/frames.h"

/* Frames that nest deeper than these limits are not drawn, so a search may give up there. */
enum {
    MAX_CLIMBS_TO_COMMON_FRAME = 64,
    MAX_CLIMBS_TO_LOOP = 16
};

static bool is_within(const og_frames *frames, uint32_t frame, uint32_t outer)
{
    for (int i = 0; frame != outer && frame != OG_NONE && i < MAX_CLIMBS_TO_COMMON_FRAME; i++)
        frame = frames->items[frame].parent;
    return frame == outer;
}

uint32_t og_common_frame(const og_frames *frames, uint32_t a, uint32_t b)
{
    for (int i = 0; a != OG_NONE && i < MAX_CLIMBS_TO_COMMON_FRAME; i++) {
        if (is_within(frames, b, a))
            return a;
        a = frames->items[a].parent;
    }
    return OG_NONE;
}

uint32_t og_loop_around(const og_frames *frames, uint32_t frame)
{
    for (int i = 0; frame != OG_NONE && i < MAX_CLIMBS_TO_LOOP; i++) {
        if (frames->items[frame].kind == OG_FRAME_LOOP)
            return frame;
        frame = frames->items[frame].parent;
    }
    return OG_NONE;
}

bool og_has_merged_processes(const og_frames *frames)
{
    OG_EACH (frame, *frames)
        if (frame->kind == OG_FRAME_PROCESS && frame->times > 1)
            return true;
    return false;
}
