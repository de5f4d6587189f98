#include "app/options.h"

#include "base/io/files.h"
#include "base/text.h"

typedef enum {
    RECOVER,
    JOBS,
    VIEW,
    COLLAPSE,
    DEPTH,
    MAX_NODES,
    TASK,
    PHASE,
    PROCESS,
    OPEN,
    COLOR,
    GROUPS,
    PLAIN,
    LAYOUT_TIMEOUT,
    SOURCE,
    OPTION_COUNT
} option_id;

/* An option takes one of `choices`, a number up to `max`, any text, or else no value. */
static const struct {
    const char *name;
    const char *const *choices;
    uint64_t min, max;
    bool takes_text;
    const char *default_value;
} rules[OPTION_COUNT] = {
    [RECOVER] = {.name = "recover"},
    [JOBS] = {"jobs", .min = 1, .max = OG_MAX_JOBS},
    [VIEW] = {"view", .choices = og_view_kind_names},
    [COLLAPSE] = {"collapse", .choices = og_collapsing_names, .default_value = "all"},
    [DEPTH] = {"depth", .min = 1, .max = UINT64_MAX},
    [MAX_NODES] = {"max-nodes", .min = OG_MIN_BUDGET, .max = UINT64_MAX},
    [TASK] = {"task", .max = UINT64_MAX},
    [PHASE] = {"phase", .takes_text = true},
    [PROCESS] = {"process", .max = UINT64_MAX},
    [OPEN] = {"open", .takes_text = true},
    [COLOR] = {"color", .choices = og_colouring_names},
    [GROUPS] = {.name = "groups"},
    [PLAIN] = {.name = "plain"},
    [LAYOUT_TIMEOUT] = {"layout-timeout", .min = 1, .max = OG_MAX_LAYOUT_SECONDS},
    [SOURCE] = {"source", .takes_text = true},
};

static option_id option_named(const char *name)
{
    option_id id = 0;
    while (id < OPTION_COUNT && strcmp(rules[id].name, name) != 0)
        id++;
    return id;
}

bool og_is_shared_option(const char *name)
{
    return option_named(name) < OPTION_COUNT;
}

char *og_read_choice(const char *option, const char *value, const char *const *choices,
                     size_t *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(value, choices[*index]) == 0)
            return NULL;
    og_writer list = {0};
    for (size_t i = 0; choices[i]; i++)
        og_put_format(&list, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    char *mistake = og_format("%s takes %s, not \"%s\"", option, og_writer_text(&list), value);
    og_writer_finish(&list);
    return mistake;
}

char *og_read_number(const char *option, const char *value, uint64_t min, uint64_t max,
                     uint64_t *number)
{
    if (og_parse_number(value, number) && *number >= min && *number <= max)
        return NULL;
    if (max >= UINT32_MAX - 1)
        return og_format("%s takes a whole number from %s up, not \"%s\"", option,
                         og_grouped(min).text, value);
    return og_format("%s takes a whole number from %s to %s, not \"%s\"", option,
                     og_grouped(min).text, og_grouped(max).text, value);
}

char *og_read_format(const char *option, const char *value, const og_output_format **format)
{
    const char **names = og_alloc(og_output_format_count + 1, sizeof *names);
    for (size_t i = 0; i < og_output_format_count; i++)
        names[i] = og_output_formats[i]->name;
    size_t index = 0;
    char *mistake = og_read_choice(option, value, names, &index);
    free(names);
    *format = og_format_named(value);
    return mistake;
}

/* `number` gets the number, or the index of the choice. */
static char *read_value(option_id id, const char *option, const char *value, uint64_t *number)
{
    const bool takes_value = rules[id].choices || rules[id].max || rules[id].takes_text;
    if (!takes_value)
        return value ? og_format("%s takes no value; give it alone", option) : NULL;
    if (!value)
        return og_format("%s needs a value; give %s=VALUE", option, option);
    if (id == SOURCE && !og_is_folder(value))
        return og_format("%s takes the folder of the program's code, and \"%s\" is no folder",
                         option, value);
    if (rules[id].max)
        return og_read_number(option, value, rules[id].min, rules[id].max, number);
    size_t index = 0;
    char *mistake =
        rules[id].choices ? og_read_choice(option, value, rules[id].choices, &index) : NULL;
    *number = index;
    return mistake;
}

static void store(og_options *options, option_id id, const char *text, uint64_t number)
{
    og_view_request *view = &options->conversion.view;
    og_style_options *style = &options->conversion.style;
    switch (id) {
    case RECOVER:
        options->recovers = true;
        break;
    case JOBS:
        options->jobs = number;
        break;
    case VIEW:
        view->kind = number;
        break;
    case COLLAPSE:
        view->collapsing = OG_COLLAPSE_SIBLINGS + number;
        break;
    case DEPTH:
        view->depth = number;
        break;
    case MAX_NODES:
        view->max_nodes = number;
        break;
    case TASK:
        view->selection.has_task = true;
        view->selection.task = number;
        break;
    case PHASE:
        view->selection.phase = text;
        break;
    case PROCESS:
        view->selection.has_process = true;
        view->selection.process = number;
        break;
    case OPEN:
        view->fold = text;
        break;
    case COLOR:
        style->colouring = number;
        break;
    case GROUPS:
        style->nests_tasks = true;
        break;
    case PLAIN:
        style->is_plain = true;
        break;
    case LAYOUT_TIMEOUT:
        style->layout_seconds = (unsigned)number;
        break;
    default:
        options->conversion.source_folder = text;
    }
}

char *og_set_option(og_options *options, const char *option, const char *value)
{
    const option_id id = option_named(option + strspn(option, "-"));
    if (id == OPTION_COUNT)
        return og_format("unknown option %s", option);
    value = og_text_or(value, rules[id].default_value);
    uint64_t number = 0;
    char *mistake = read_value(id, option, value, &number);
    if (!mistake)
        store(options, id, value, number);
    return mistake;
}

static og_conflict conflict(const char *for_command, const char *for_library)
{
    return (og_conflict){for_command, for_library, false};
}

static og_conflict check_style(const og_conversion *conversion)
{
    const og_output_format *format = conversion->format;
    const og_style_options *style = &conversion->style;
    if (style->nests_tasks && !format->is_for_yed)
        return conflict("--groups is for GraphML; write a .graphml file, or give -T graphml",
                        "groups is for GraphML; leave it out, or write graphml");
    if (style->is_plain && !format->has_plain_form)
        return conflict("--plain is for GraphML and DOT; write one of those, or leave it out",
                        "plain is for GraphML and DOT; leave it out, or write one of those");
    if (conversion->source_folder && format->content != OG_SHOWS_REPORT)
        return conflict(
            "--source is for the findings of a report; write an .html file, or use stats",
            "source is for the findings of a report; leave it out, or write html");
    if (style->nests_tasks && style->is_plain)
        return conflict("groups are part of yEd's graphics, so --groups cannot go with --plain",
                        "groups are part of yEd's graphics, so give either groups or plain");
    return (og_conflict){0};
}

static og_conflict check_view(const og_view_request *view, og_content content)
{
    if (view->kind == OG_VIEW_CONSTRUCTS && view->depth)
        return conflict("constructs have no depth; leave out --depth, or give --view tree",
                        "constructs have no depth; leave out depth, or give view=tree");
    const char *timeline_for_library =
        "a timeline cannot be folded; choose its view only by task, phase or process";
    if (content == OG_SHOWS_TIMELINE &&
        (view->kind || view->collapsing || view->depth || view->max_nodes))
        return conflict("a timeline cannot be folded; narrow it with --task, --phase or --process",
                        timeline_for_library);
    if (view->fold && (content == OG_SHOWS_TIMELINE || content == OG_SHOWS_REPORT))
        return conflict(
            "--open is for a graph or a picture; narrow a report or a timeline with --task, "
            "--phase or --process",
            content == OG_SHOWS_TIMELINE
                ? timeline_for_library
                : "open is for a graph or a picture; narrow a report by task, phase or process");
    if (content == OG_SHOWS_REPORT && view->kind == OG_VIEW_CONSTRUCTS)
        return conflict("a report has the view of constructs already; leave out --view",
                        "a report has the view of constructs already; leave out view");
    return (og_conflict){0};
}

og_conflict og_check_conversion(og_conversion *conversion)
{
    og_settle_request(&conversion->view);
    if (!conversion->format)
        return check_view(&conversion->view, OG_SHOWS_VIEW);
    og_conflict found = check_style(conversion);
    if (!found.for_command)
        found = check_view(&conversion->view, conversion->format->content);
    if (!found.for_command && !OG_HAS_GRAPHVIZ && conversion->format->needs_graphviz)
        found = (og_conflict){"this otter-graph was built without Graphviz; write DOT with "
                              "--max-nodes 200, and run dot on that",
                              "this library was built without Graphviz; write DOT with "
                              "max-nodes=200, and run dot on that",
                              .lacks_graphviz = true};
    return found;
}
