#include "explore/plain_labels.h"

#include "base/text.h"
#include "view/labels.h"

/* In DOT, the last label that a node is given holds. */
static void put_plain_labels(og_writer *out, const og_view *view)
{
    og_writer label = {0};
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        if (og_kind_of(view->forest, node) != OG_NODE_GROUP)
            continue;
        const og_view_node shown = og_view_node_at(view, node);
        label.count = 0;
        og_put_label(&label, view, &shown);
        og_put_format(out, "  n%u [label=\"", node);
        og_put_text(out, og_writer_text(&label), OG_TEXT_DOT_LABEL);
        og_put(out, "\"];\n");
    }
    og_writer_finish(&label);
}

static void write_dot(og_writer *out, const og_picture *picture, const void *style)
{
    const og_dot_writer *usual = style;
    og_writer dot = {0};
    usual->write_dot(&dot, picture, usual->style);
    const char *text = og_writer_text(&dot);
    const char *last_brace = strrchr(text, '}');
    og_put_bytes(out, text, (size_t)(last_brace - text));
    put_plain_labels(out, picture->view);
    og_put(out, last_brace);
    og_writer_finish(&dot);
}

og_dot_writer og_without_fold_names(const og_dot_writer *usual)
{
    return (og_dot_writer){write_dot, usual, usual->seconds};
}
