/* Folded stacks, for flamegraph.pl and speedscope: "main;solve;dot 1500000", in nanoseconds. */
#include "base/text.h"
#include "format/format.h"

/* flamegraph.pl would take the 2 of "step 2 1500" for a count, so that is written "step_2". */
static void put_name(og_writer *stack, const char *name)
{
    const size_t start = stack->count;
    og_put_text(stack, name, OG_TEXT_FOLDED);
    const char *text = og_writer_text(stack);
    const char *space = strrchr(text + start, ' ');
    if (space && space[1] && !space[1 + strspn(space + 1, "0123456789.")])
        stack->bytes[space - text] = '_';
}

static og_draw_status write_folded(og_writer *out, const og_document *document)
{
    const og_profile *profile = document->profile;
    og_named_stacks stacks = og_name_stacks(&profile->tree, document->names);
    uint64_t *ns = og_alloc(stacks.frames.count, sizeof *ns);
    for (size_t i = 0; i < profile->tree.frames.count; i++)
        ns[stacks.frame_of[i]] += og_shown_ns(&profile->own[i], document->style.time_shown);
    size_t *lengths = og_alloc(stacks.frames.count, sizeof *lengths); /* of each frame's stack */
    og_writer stack = {0};
    for (size_t i = 0; i < stacks.frames.count && !out->error; i++) {
        const og_named_frame *frame = &stacks.frames.items[i];
        stack.count = frame->caller == OG_NONE ? 0 : lengths[frame->caller];
        og_put(&stack, stack.count ? ";" : "");
        put_name(&stack, frame->name);
        lengths[i] = stack.count;
        if (!ns[i])
            continue;
        og_put_block(out, stack.bytes, stack.count);
        og_put_number_after(out, " ", ns[i]);
        og_put(out, "\n");
    }
    og_writer_finish(&stack);
    og_named_stacks_free(&stacks);
    OG_FREE(ns, lengths);
    return OG_DRAWN;
}

const og_output_format og_folded_format = {"folded", "folded", OG_SHOWS_STACKS,
                                           .is_for_scripts = true, .write = write_folded};
