#include "view/fold/fold_names.h"

#include "base/text.h"
#include "view/labels.h"

static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

enum {
    BASE = sizeof digits - 1,
    MAX_DIGITS = 13
};

/* 0 has no digits. */
static void put_operation(og_writer *out, og_view_operation operation, uint64_t number)
{
    char text[MAX_DIGITS + 1];
    size_t first = sizeof text;
    for (; number; number /= BASE)
        text[--first] = digits[number % BASE];
    text[--first] = (char)operation;
    og_put_bytes(out, text + first, sizeof text - first);
}

void og_note_operation(og_view *view, og_view_operation operation, uint64_t number)
{
    og_writer text = {0};
    og_put(&text, og_text_or(view->recipe, ""));
    put_operation(&text, operation, number);
    free(view->recipe);
    view->recipe = og_take_text(&text);
}

void og_put_fold_name(og_writer *out, const og_view *view, uint32_t node)
{
    const uint64_t contents =
        og_hash(og_get(&view->forest->work_ns, node), og_summary_of(view, node).tasks);
    const uint64_t check =
        og_hash(contents, og_get(&view->dag->tasks.id, og_get(&view->forest->task, node)));
    og_put(out, og_text_or(view->recipe, ""));
    put_operation(out, OG_OP_OPEN, node);
    og_put_bytes(out, (const char[]){digits[check % BASE], digits[check / BASE % BASE]},
                 OG_CHECK_DIGITS);
}

char *og_title_of(const og_view *view, uint32_t node)
{
    const og_view_node shown = og_view_node_at(view, node);
    og_writer label = {0};
    og_put_label(&label, view, &shown);
    char *title = og_take_text(&label);
    title[strcspn(title, "\n")] = '\0';
    return title;
}

bool og_parse_operation(const char **at, const char *end, og_view_operation *operation,
                        uint64_t *number)
{
    if (*at == end)
        return false;
    *operation = (og_view_operation) * (*at)++;
    *number = 0;
    for (; *at < end && strchr(digits, **at); ++*at)
        *number = *number * BASE + (uint64_t)(strchr(digits, **at) - digits);
    return true;
}
