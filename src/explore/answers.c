#include "explore/explorer.h"
#include "explore/neighbours.h"
#include "explore/search.h"
#include "format/stats/source_lines.h"
#include "view/code.h"
#include "view/fold/fold_names.h"

/* How much of the user's code is shown around a line. */
enum {
    LINES_BEFORE = 6,
    LINES_AFTER = 14,
    MAX_LINE_BYTES = 400
};

/* An answer writes the members of a JSON object. It returns NULL, or what is wrong with the
 * request. */
typedef const char *answer(og_json *json, og_explorer *self, const og_http_request *request);

static const char no_such_scene[] =
    "This address leads to no picture of this run. It may be from another run or another start of "
    "otter-graph explore. Choose a level of detail, or search, to go on.";

static const char *text_of(const og_http_request *request, const char *name)
{
    return og_text_or(og_http_argument(request, name), "");
}

static bool take_number(const og_http_request *request, const char *name, uint64_t *number)
{
    return og_parse_number(text_of(request, name), number);
}

static og_scene *scene_of(og_explorer *self, const og_http_request *request, og_trail *trail)
{
    return og_find_scene(&self->scenes, text_of(request, "level"), text_of(request, "steps"),
                         trail);
}

static void put_trail(og_json *json, const og_trail *trail, const char *steps)
{
    og_json_open(json, "trail", '[');
    OG_EACH (breadcrumb, *trail) {
        char *own = og_format("%.*s", (int)breadcrumb->steps_length, steps);
        og_json_open(json, NULL, '{');
        og_json_text(json, "title", breadcrumb->title);
        og_json_text(json, "steps", own);
        og_json_close(json, '}');
        free(own);
    }
    og_json_close(json, ']');
}

/* The first that has a line: the site of a team's loop, of the node's wait, call or region, of the
 * point at which its threads start, or of its task. Else OG_NONE. */
static uint32_t site_of_code(const og_view *view, uint32_t node)
{
    const og_view_node shown = og_view_node_at(view, node);
    const og_node *own = &shown.node;
    const uint32_t loop = og_first_loop_of(view->dag, og_code_example(view, node));
    const bool is_of_team = (own->kind == OG_NODE_TEAM || own->kind == OG_NODE_THREAD) &&
                            own->up != OG_NONE && !view->is_of_constructs &&
                            og_kind_of(view->forest, own->up) != OG_NODE_GROUP;
    const uint32_t sites[] = {
        loop == OG_NONE ? OG_NONE : view->dag->loops.items[loop].site,
        own->kind != OG_NODE_GROUP || shown.summary.regions == 1 ? own->site : OG_NONE,
        is_of_team ? og_get_index(&view->forest->site, own->up) : OG_NONE, shown.task.site};
    for (size_t i = 0; i < OG_COUNT(sites); i++)
        if (og_site_at(&view->dag->names, sites[i]).line)
            return sites[i];
    return OG_NONE;
}

static void put_handle(og_json *json, const og_explorer *self, const og_scene *scene, uint32_t node)
{
    const og_view *view = scene->picture.view;
    const uint32_t site = site_of_code(view, node);
    og_json_open(json, NULL, '{');
    og_json_flag(json, "opens", og_is_openable(view, node));
    og_json_flag(json, "opens_in_place", og_may_open_in_place(view, node));
    og_json_flag(json, "is_new", scene->nodes[node].is_new);
    if (og_is_openable(view, node) && scene->nodes[node].named_as != OG_NONE) {
        og_writer name = {0};
        og_put_fold_name(&name, scene->named, scene->nodes[node].named_as);
        og_json_text(json, "fold", og_writer_text(&name));
        og_writer_finish(&name);
    }
    if (site != OG_NONE && self->report->analysis.source_folder)
        og_json_number(json, "site", site);
    og_json_close(json, '}');
}

static void put_scene(og_json *json, const og_explorer *self, const og_scene *scene)
{
    og_json_flag(json, "is_in_place", scene->is_in_place);
    if (scene->focus != OG_NONE)
        og_json_number(json, "focus", scene->focus);
    if (scene->process != OG_NONE)
        og_json_number(json, "process", scene->process);
    og_json_open(json, "handles", '[');
    for (uint32_t node = 0; node < og_view_size(scene->picture.view); node++)
        put_handle(json, self, scene, node);
    og_json_close(json, ']');
    const og_report_level picture = {scene->title, scene->picture, scene->svg, scene->note};
    og_put_report_level(json, &picture, self->report);
}

static const char *answer_scene(og_json *json, og_explorer *self, const og_http_request *request)
{
    og_trail trail = {0};
    og_scene *scene = scene_of(self, request, &trail);
    if (scene) {
        og_draw_scene(scene, &self->dot_writer);
        put_trail(json, &trail, text_of(request, "steps"));
        put_scene(json, self, scene);
    }
    og_trail_free(&trail);
    return scene ? NULL : no_such_scene;
}

static void put_step_as_goal(og_json *json, og_scene_step step, uint32_t number)
{
    char *steps = og_format("%c%u", step, number);
    og_json_open(json, "goal", '{');
    og_json_text(json, "steps", steps);
    og_json_close(json, '}');
    free(steps);
}

/* Writes "goal": the node of this scene that shows the DAG's node `member` by itself, or else the
 * steps to a scene that does. A member that is not selected, or OG_NONE, has no goal. */
static void put_goal(og_json *json, const og_explorer *self, const og_scene *scene, uint32_t member)
{
    if (og_node_holding(self->selected, member) == OG_NONE)
        return;
    const og_view *view = scene->picture.view;
    const uint32_t node = og_node_holding(view, member);
    if (!scene->svg || node == OG_NONE || view->is_of_constructs || og_is_openable(view, node)) {
        put_step_as_goal(json, OG_STEP_AROUND, member);
        return;
    }
    og_json_open(json, "goal", '{');
    og_json_number(json, "node", node);
    og_json_close(json, '}');
}

static void put_holders(og_json *json, const og_view *view, const og_matches *matches)
{
    const og_view_chain chain = og_view_chain_of(view);
    bool *holds = og_alloc(og_view_size(view), sizeof *holds);
    OG_EACH (member, matches->nodes) {
        const uint32_t node = og_node_in_view(&chain, *member);
        if (node != OG_NONE)
            holds[node] = true;
    }
    og_json_open(json, "nodes", '[');
    for (uint32_t node = 0; node < og_view_size(view); node++)
        if (holds[node])
            og_json_number(json, NULL, node);
    og_json_close(json, ']');
    OG_FREE(holds, chain.items);
}

static og_matches search(const og_stats *stats, const og_http_request *request)
{
    uint64_t row = 0;
    if (take_number(request, "row", &row))
        return og_search_row(stats, row);
    if (og_http_argument(request, "phase"))
        return og_search_phase(stats->dag, og_http_argument(request, "phase"));
    return og_search_text(stats->dag, text_of(request, "text"));
}

static void keep_selected(og_matches *matches, const og_view *selected)
{
    const og_view_chain chain = og_view_chain_of(selected);
    size_t kept = 0;
    OG_EACH (member, matches->nodes)
        if (og_node_in_view(&chain, *member) != OG_NONE)
            matches->nodes.items[kept++] = *member;
    matches->nodes.count = kept;
    if (!kept)
        matches->process = OG_NONE;
    free(chain.items);
}

/* With the argument "nth", the reply also says how to reach that match. */
static const char *answer_search(og_json *json, og_explorer *self, const og_http_request *request)
{
    const og_scene *scene = scene_of(self, request, NULL);
    if (!scene)
        return no_such_scene;
    const og_stats *stats = self->report->analysis.stats;
    og_matches matches = search(stats, request);
    keep_selected(&matches, self->selected);
    const size_t count = matches.process == OG_NONE ? matches.nodes.count : 1;
    og_json_number(json, "count", count);
    put_holders(json, scene->picture.view, &matches);
    uint64_t nth = 0;
    const bool has_goal = take_number(request, "nth", &nth) && nth < count;
    if (has_goal && matches.process != OG_NONE)
        put_step_as_goal(json, OG_STEP_TO_PROCESS, matches.process);
    else if (has_goal)
        put_goal(json, self, scene, og_nth_heaviest(&matches, stats, nth));
    free(matches.nodes.items);
    return NULL;
}

/* Says how to reach the DAG's node "member". */
static const char *answer_member(og_json *json, og_explorer *self, const og_http_request *request)
{
    const og_scene *scene = scene_of(self, request, NULL);
    uint64_t member = 0;
    if (!scene || !take_number(request, "member", &member) || member >= og_view_size(self->whole))
        return no_such_scene;
    put_goal(json, self, scene, (uint32_t)member);
    return NULL;
}

/* NULL unless the request names a scene, and one of its nodes. */
static const og_scene *scene_and_node_of(og_explorer *self, const og_http_request *request,
                                         uint64_t *node)
{
    const og_scene *scene = scene_of(self, request, NULL);
    return scene && take_number(request, "node", node) && *node < og_view_size(scene->picture.view)
               ? scene
               : NULL;
}

static const char *answer_neighbours(og_json *json, og_explorer *self,
                                     const og_http_request *request)
{
    uint64_t node = 0;
    const og_scene *scene = scene_and_node_of(self, request, &node);
    if (!scene)
        return no_such_scene;
    og_put_neighbours_outside(json, scene->picture.view, (uint32_t)node, self->selected);
    return NULL;
}

/* Finds the node at which the given node's task was created. */
static const char *answer_origin(og_json *json, og_explorer *self, const og_http_request *request)
{
    uint64_t node = 0;
    const og_scene *scene = scene_and_node_of(self, request, &node);
    if (!scene)
        return no_such_scene;
    const og_forest *forest = self->whole->forest;
    const og_ranges members = og_members_of(scene->picture.view, (uint32_t)node);
    const uint32_t origin = og_origin_of(forest, og_strand_of(forest, members.items[0].first));
    free(members.items);
    put_goal(json, self, scene, origin);
    return NULL;
}

static bool take_window(const og_http_request *request, og_time_window *window)
{
    return take_number(request, "from_ns", &window->from_ns) &&
           take_number(request, "to_ns", &window->to_ns) && window->from_ns < window->to_ns;
}

static const char *answer_lanes(og_json *json, og_explorer *self, const og_http_request *request)
{
    og_time_window window;
    uint64_t first = 0;
    uint64_t count = 0;
    if (!take_window(request, &window) || !take_number(request, "first_row", &first) ||
        !take_number(request, "rows", &count) || first >= self->lanes.rows.list.count)
        return "This needs from_ns, a later to_ns, a first_row that the run has, and rows.";
    /* 0 stands for all. */
    if (!count || count > self->lanes.rows.list.count - first)
        count = self->lanes.rows.list.count - first;
    og_put_lanes(json, &self->lanes, window,
                 (og_range){(uint32_t)first, (uint32_t)(first + count)});
    return NULL;
}

static const char *answer_running(og_json *json, og_explorer *self, const og_http_request *request)
{
    const og_scene *scene = scene_of(self, request, NULL);
    og_time_window window;
    uint64_t row = 0;
    if (!scene)
        return no_such_scene;
    if (!take_window(request, &window) || !take_number(request, "row", &row) ||
        row >= self->lanes.rows.list.count)
        return "This needs from_ns, a later to_ns, and a row that the run has.";
    put_goal(json, self, scene, og_node_in_lane(&self->lanes, (uint32_t)row, window));
    return NULL;
}

/* The lines from `first` to `last`, as far as the text has them. */
static og_strings cut_lines(const char *text, uint64_t first, uint64_t last)
{
    og_strings lines = {0};
    for (uint64_t line = 1; line <= last && *text; line++) {
        const size_t length = strcspn(text, "\r\n");
        if (line >= first)
            OG_PUSH(lines, og_format("%.*s%s", (int)OG_MIN(length, (size_t)MAX_LINE_BYTES), text,
                                     length > MAX_LINE_BYTES ? "…" : ""));
        text = og_next_line(text);
    }
    return lines;
}

static void put_lines(og_json *json, const char *text, uint64_t line)
{
    const uint64_t first = OG_MAX(og_saturating_sub(line, LINES_BEFORE), (uint64_t)1);
    og_strings lines = cut_lines(text, first, line + LINES_AFTER);
    if (first + lines.count > line) {
        og_json_number(json, "first_line", first);
        og_json_open(json, "lines", '[');
        OG_EACH (each, lines)
            og_json_text(json, NULL, *each);
        og_json_close(json, ']');
    }
    og_strings_free(&lines);
}

/* A request names a site of the trace by its number, and never a file. A trace may name any path,
 * so no file outside the folder of --source is opened. */
static const char *answer_code(og_json *json, og_explorer *self, const og_http_request *request)
{
    const og_names *names = &self->whole->dag->names;
    uint64_t site = 0;
    if (!self->report->analysis.source_folder)
        return "No code is served. Start otter-graph explore with --source DIR.";
    if (!take_number(request, "site", &site) || site >= names->sites.count)
        return "This needs the number of a site that the run has.";
    const uint32_t line = og_site_at(names, (uint32_t)site).line;
    og_json_text(json, "file", og_short_place(names, og_file_of(names, (uint32_t)site)));
    og_json_number(json, "line", line);
    char *text = og_read_source(self->report->analysis.source_folder, names, (uint32_t)site);
    if (text)
        put_lines(json, text, line);
    free(text);
    return NULL;
}

static og_http_reply reply_in_json(answer *put, og_explorer *self, const og_http_request *request)
{
    og_http_reply reply = {OG_HTTP_OK, .type = "application/json"};
    og_json json = {.out = &reply.body};
    og_json_open(&json, NULL, '{');
    const char *mistake = put(&json, self, request);
    og_json_close(&json, '}');
    if (!mistake)
        return reply;
    og_writer_finish(&reply.body);
    return og_http_refusal(OG_HTTP_BAD_REQUEST, mistake);
}

og_http_reply og_answer_request(void *data, const og_http_request *request)
{
    static const struct {
        const char *path;
        answer *put;
    } answers[] = {{"sheet", answer_scene},     {"search", answer_search},
                   {"origin", answer_origin},   {"lanes", answer_lanes},
                   {"running", answer_running}, {"code", answer_code},
                   {"member", answer_member},   {"neighbours", answer_neighbours}};
    og_explorer *self = data;
    if (!*request->path) {
        og_http_reply reply = {OG_HTTP_OK, .type = "text/html; charset=utf-8"};
        og_put_bytes(&reply.body, self->page.bytes, self->page.count);
        return reply;
    }
    for (size_t i = 0; i < OG_COUNT(answers); i++)
        if (strcmp(request->path, answers[i].path) == 0)
            return reply_in_json(answers[i].put, self, request);
    return og_http_refusal(OG_HTTP_NOT_FOUND,
                           "There is no such page. Open the address as it was printed.");
}
