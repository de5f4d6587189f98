#include "app/options.h"

#include "base/io/files.h"
#include "base/text.h"

/* What an option takes, and where its value goes. With none of the last three, it takes no value.
 */
typedef struct {
    const char *name;
    const char *default_value;
    const char *const *choices; /* the value is `min` plus the index of the choice */
    uint64_t min, max;
    bool *is_given;
    uint64_t *number;
    unsigned *small_number; /* or an enum */
    const char **text;
} rule;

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

static char *apply_rule(const rule *self, const char *option, const char *value)
{
    if (self->is_given)
        *self->is_given = true;
    if (!self->number && !self->small_number && !self->text)
        return value ? og_format("%s takes no value; give it alone", option) : NULL;
    if (!value)
        return og_format("%s needs a value; give %s=VALUE", option, option);
    if (self->number)
        return og_read_number(option, value, self->min, self->max, self->number);
    if (self->small_number) {
        size_t index = 0;
        uint64_t number = 0;
        char *mistake = self->choices
                            ? og_read_choice(option, value, self->choices, &index)
                            : og_read_number(option, value, self->min, self->max, &number);
        *self->small_number = (unsigned)(self->choices ? self->min + index : number);
        return mistake;
    }
    if (strcmp(self->name, "source") == 0 && !og_is_folder(value))
        return og_format("%s takes the folder of the program's code, and \"%s\" is no folder",
                         option, value);
    *self->text = value;
    return NULL;
}

char *og_set_option(og_options *options, const char *option, const char *value)
{
    static const char *const times_shown[] = {"critical", "serial", NULL};
    og_view_request *view = &options->conversion.view;
    og_selection *part = &view->selection;
    og_style_options *style = &options->conversion.style;
    const rule rules[] = {
        {"recover", .is_given = &options->recovers},
        {"jobs", .min = 1, .max = OG_MAX_JOBS, .number = &options->jobs},
        {"view", .choices = og_view_kind_names, .small_number = &view->kind},
        {"collapse", "all", og_collapsing_names, OG_COLLAPSE_SIBLINGS,
         .small_number = &view->collapsing},
        {"depth", .min = 1, .max = UINT64_MAX, .number = &view->depth},
        {"max-nodes", .min = OG_MIN_BUDGET, .max = UINT64_MAX, .number = &view->max_nodes},
        {"task", .max = UINT64_MAX, .is_given = &part->has_task, .number = &part->task},
        {"phase", .text = &part->phase},
        {"process", .max = UINT64_MAX, .is_given = &part->has_process, .number = &part->process},
        {"open", .text = &view->fold},
        {"color", .choices = og_colouring_names, OG_COLOUR_BY_KIND,
         .small_number = &style->colouring},
        {"groups", .is_given = &style->nests_tasks},
        {"plain", .is_given = &style->is_plain},
        {"only", .choices = times_shown, OG_CRITICAL_TIME, .small_number = &style->time_shown},
        {"layout-timeout", .min = 1, .max = OG_MAX_LAYOUT_SECONDS,
         .small_number = &style->layout_seconds},
        {"source", .text = &options->conversion.source_folder},
    };
    for (size_t i = 0; i < OG_COUNT(rules); i++)
        if (strcmp(rules[i].name, option + strspn(option, "-")) == 0)
            return apply_rule(&rules[i], option, og_text_or(value, rules[i].default_value));
    return og_format("unknown option %s", option);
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
    if (style->time_shown && format->content != OG_SHOWS_STACKS)
        return conflict("--only is for folded stacks; write a .folded file, or give -T folded",
                        "only is for folded stacks; leave it out, or write folded");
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
    const bool shapes_graph = view->kind || view->collapsing || view->depth || view->max_nodes;
    if (content == OG_SHOWS_STACKS && (shapes_graph || view->fold))
        return conflict(
            "folded stacks are no graph; narrow them with --only, --task, --phase or --process",
            "folded stacks are no graph; choose their view only by task, phase or process");
    if (content == OG_SHOWS_TIMELINE && shapes_graph)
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
    if (!found.for_command && !conversion->format->write)
        found = conflict("this otter-graph was built without libsqlite3; build it with that "
                         "library, or write JSON and use stats --csv",
                         "this library was built without libsqlite3; write json");
    return found;
}
