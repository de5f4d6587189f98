#include "view/collapse/frames.h"

enum {
    MAX_CLIMBS = 16
};

/* The view's frames are the base's frames, then a frame for each loop, and then copies of the
 * base's frames. */
typedef struct {
    og_view *view;
    const og_frames *before;
    const og_loop *loops;
    uint32_t *common_loops; /* by frame of the base: the innermost loop around all its nodes */
    og_id_map copies;
} framer;

static bool is_within(const framer *self, uint32_t loop, uint32_t outer)
{
    while (loop != OG_NONE && loop != outer)
        loop = self->loops[loop].outer;
    return loop == outer;
}

static void find_common_loops(framer *self, const og_column *loop_of)
{
    bool *has_nodes = og_alloc(self->before->count, sizeof *has_nodes);
    for (uint32_t node = 0; node < og_view_size(self->view); node++) {
        const uint32_t loop = (uint32_t)og_get_sparse(loop_of, node) - 1;
        uint32_t at = og_get_index(&self->view->forest->scope, node);
        for (; at != OG_NONE; at = self->before->items[at].parent) {
            uint32_t *common = &self->common_loops[at];
            if (!has_nodes[at])
                *common = loop;
            else if (is_within(self, loop, *common))
                break;
            has_nodes[at] = true;
            while (!is_within(self, loop, *common))
                *common = self->loops[*common].outer;
        }
    }
    free(has_nodes);
}

static uint32_t copy_frame(framer *self, uint32_t frame, uint32_t parent)
{
    og_frames *frames = &self->view->own_frames;
    const uint32_t copy =
        og_id_map_intern(&self->copies, (uint64_t)frame << 32 | parent, (uint32_t)frames->count);
    if (copy == frames->count) {
        OG_PUSH(*frames, self->before->items[frame]);
        OG_LAST(*frames).parent = parent;
    }
    return copy;
}

/* The frame to draw something in that lies both in `frame` and in `loop`. A phase or parallel
 * region that lies wholly in the loop is moved into the loop's frame. One that lies there only in
 * part is copied, and so drawn twice. */
static uint32_t enter_frame(framer *self, uint32_t frame, uint32_t loop)
{
    if (loop == OG_NONE)
        return frame;
    uint32_t inside[MAX_CLIMBS];
    size_t count = 0;
    for (uint32_t at = frame; at != self->loops[loop].frame; at = self->before->items[at].parent) {
        if (at == OG_NONE || count == MAX_CLIMBS)
            return frame;
        inside[count++] = at;
    }
    uint32_t parent = (uint32_t)self->before->count + loop;
    while (count--) {
        if (is_within(self, self->common_loops[inside[count]], loop)) {
            self->view->own_frames.items[inside[count]].parent = parent;
            return frame;
        }
        parent = copy_frame(self, inside[count], parent);
    }
    return parent;
}

void og_add_loop_frames(og_view *view, const og_loops *loops, const og_column *loop_of)
{
    const og_frames *before = view->base->frames;
    OG_EACH (frame, *before)
        OG_PUSH(view->own_frames, *frame);
    view->frames = &view->own_frames;
    if (!loops->count)
        return;
    framer self = {view, before, loops->items, .common_loops = og_alloc_none(before->count)};
    find_common_loops(&self, loop_of);
    OG_EACH (loop, *loops) {
        og_frame added = {OG_NONE, OG_NONE, .times = loop->iterations.max,
                          .min_times = loop->iterations.min, .kind = OG_FRAME_LOOP};
        if (loop->frame != OG_NONE)
            added.phase = before->items[loop->frame].phase;
        OG_PUSH(view->own_frames, added);
    }
    for (size_t i = 0; i < loops->count; i++) {
        const uint32_t parent = enter_frame(&self, loops->items[i].frame, loops->items[i].outer);
        view->own_frames.items[before->count + i].parent = parent;
    }
    og_column *frame_of = &view->own_forest.scope;
    for (uint32_t node = 0; node < og_view_size(view); node++)
        og_set_index(frame_of, node,
                     enter_frame(&self, og_get_index(frame_of, node),
                                 (uint32_t)og_get_sparse(loop_of, node) - 1));
    free(self.common_loops);
    og_id_map_free(&self.copies);
}
