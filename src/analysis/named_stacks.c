#include "analysis/named_stacks.h"

typedef struct {
    uint32_t caller, number; /* in the order in which they were merged */
    const char *name;
} merged_frame;

typedef OG_ARRAY(merged_frame) merged_frames;

OG_COMPARATOR(compare_frames, merged_frame, OG_ASCENDING(caller), strcmp(a->name, b->name))

/* Fills `numbers`, which is by frame of the tree. */
static merged_frames merge(const og_call_tree *tree, const og_names *names, uint32_t *numbers)
{
    merged_frames merged = {0};
    og_id_map known = {0};
    for (size_t i = 0; i < tree->frames.count; i++) {
        const og_stack_frame *frame = &tree->frames.items[i];
        const uint32_t caller = frame->caller == OG_NONE ? OG_NONE : numbers[frame->caller];
        const char *name = og_name_of_function(names, frame->function);
        const uint32_t label = *name ? og_site_at(names, frame->function).label : OG_NONE;
        numbers[i] = og_id_map_number(&known, (uint64_t)caller << 32 | label);
        if (numbers[i] == merged.count)
            OG_PUSH(merged, (merged_frame){caller, numbers[i], *name ? name : "(no name)"});
    }
    og_id_map_free(&known);
    return merged;
}

/* The first by name is pushed last. */
static void push_callees(og_indices *stack, const merged_frames *sorted, uint32_t caller)
{
    size_t end = OG_BINARY_SEARCH(i, 0, sorted->count, sorted->items[i].caller <= caller);
    while (end && sorted->items[--end].caller == caller)
        OG_PUSH(*stack, (uint32_t)end);
}

og_named_stacks og_name_stacks(const og_call_tree *tree, const og_names *names)
{
    og_named_stacks self = {.frame_of = og_alloc(tree->frames.count, sizeof *self.frame_of)};
    merged_frames merged = merge(tree, names, self.frame_of);
    OG_SORT(merged, compare_frames);
    uint32_t *positions = og_alloc(merged.count, sizeof *positions);
    og_indices stack = {0};
    push_callees(&stack, &merged, OG_NONE);
    while (stack.count) {
        const merged_frame next = merged.items[stack.items[--stack.count]];
        const uint32_t caller = next.caller == OG_NONE ? OG_NONE : positions[next.caller];
        positions[next.number] = (uint32_t)self.frames.count;
        OG_PUSH(self.frames, (og_named_frame){caller, next.name});
        push_callees(&stack, &merged, next.number);
    }
    for (size_t i = 0; i < tree->frames.count; i++)
        self.frame_of[i] = positions[self.frame_of[i]];
    OG_FREE(merged.items, positions, stack.items);
    return self;
}

void og_named_stacks_free(og_named_stacks *stacks)
{
    OG_FREE(stacks->frames.items, stacks->frame_of);
}
