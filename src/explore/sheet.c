#include "explore/sheet.h"

#include "app/report.h"
#include "format/graph/picture.h"
#include "view/fold/fold_names.h"
#include "view/labels.h"
#include "view/topology.h"

og_sheet *og_sheet_new(char *title, og_picture page, bool has_names)
{
    og_sheet *sheet = og_alloc(1, sizeof *sheet);
    sheet->title = title;
    sheet->page = page;
    sheet->process = sheet->focus = OG_NONE;
    sheet->nodes = og_alloc(og_view_size(page.view), sizeof *sheet->nodes);
    for (uint32_t node = 0; node < og_view_size(page.view); node++)
        sheet->nodes[node].named_as = has_names ? node : OG_NONE;
    if (has_names)
        sheet->named = og_view_keep(page.view);
    og_store_edges(page.view);
    return sheet;
}

og_sheet *og_sheet_of_level(const og_report_level *level)
{
    og_view_keep(level->picture.view);
    og_sheet *sheet = og_sheet_new(og_copy("Whole run"), level->picture, true);
    sheet->has_been_drawn = true;
    if (level->svg)
        sheet->svg = og_copy(level->svg);
    if (level->note)
        sheet->note = og_copy(level->note);
    return sheet;
}

void og_draw_sheet(og_sheet *sheet, const og_dot_writer *drawer)
{
    if (sheet->has_been_drawn)
        return;
    const og_render_request request = {&sheet->page, drawer, "svg"};
    og_isolated_job job = og_render_job(&request);
    og_run_isolated(&job, 1, drawer->seconds);
    if (job.outcome == OG_DRAWN)
        sheet->svg = og_copy(og_writer_text(&job.result));
    og_writer_finish(&job.result);
    sheet->note = og_describe_loss("this part", &sheet->page, job.outcome, false);
    if (!sheet->note && sheet->nodes_left_out)
        sheet->note = og_format("this holds only the nearest nodes, and leaves out about %s others",
                                og_grouped(sheet->nodes_left_out).text);
    sheet->has_been_drawn = true;
}

void og_sheet_free(og_sheet *sheet)
{
    og_view_free(sheet->page.view);
    og_view_free(sheet->named);
    free(sheet->title);
    free(sheet->nodes);
    free(sheet->svg);
    free(sheet->note);
    free(sheet);
}

bool og_is_openable(const og_view *view, uint32_t node)
{
    if (node >= og_view_size(view))
        return false;
    const og_view_node shown = og_view_node_at(view, node);
    return og_can_be_opened(&shown);
}

uint32_t og_node_holding(const og_view *view, uint32_t member)
{
    const og_view_chain stages = og_view_chain_of(view);
    const uint32_t node = og_node_in_view(&stages, member);
    free(stages.items);
    return node;
}

char *og_title_of(const og_view *view, uint32_t node)
{
    const og_view_node shown = og_view_node_at(view, node);
    og_writer label = {0};
    og_put_label(&label, view, &shown);
    char *title = og_copy(og_writer_text(&label));
    og_writer_finish(&label);
    title[strcspn(title, "\n")] = '\0';
    return title;
}
