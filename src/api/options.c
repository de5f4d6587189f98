#include "api/options.h"

#include "api/message.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

bool og_find_name(const char *name, const char *const *names, const char *what, size_t *index)
{
    for (*index = 0; names[*index]; ++*index)
        if (strcmp(names[*index], name) == 0)
            return true;
    og_writer all = {0};
    for (size_t i = 0; names[i]; i++)
        og_put_format(&all, "%s%s", i ? ", " : "", names[i]);
    og_refuse(OTTER_GRAPH_BAD_ARGUMENT, "there is no %s \"%s\"; give one of %s", what, name,
              og_writer_text(&all));
    og_writer_finish(&all);
    return false;
}

static bool read_number(const og_api_option *option, og_api_value *value)
{
    if (og_parse_number(value->text, &value->number) && value->number >= option->min &&
        value->number <= option->max)
        return true;
    og_short_text limit = {"up"};
    if (option->max < UINT64_MAX)
        (void)snprintf(limit.text, sizeof limit.text, "to %" PRIu64, option->max);
    og_refuse(OTTER_GRAPH_BAD_ARGUMENT, "%s takes a whole number from %" PRIu64 " %s, not \"%s\"",
              option->name, option->min, limit.text, value->text);
    return false;
}

/* `rest` is what follows the name. */
static bool read_value(const og_api_option *option, const char *rest, og_api_value *value)
{
    *value = (og_api_value){true, .text = option->usual};
    if (*rest)
        value->text = rest + strlen("=");
    const bool takes_value = option->choices || option->max || option->takes_text;
    if (takes_value && !value->text) {
        og_refuse(OTTER_GRAPH_BAD_ARGUMENT, "%s needs a value; give %s=VALUE", option->name,
                  option->name);
        return false;
    }
    if (!takes_value && value->text) {
        og_refuse(OTTER_GRAPH_BAD_ARGUMENT, "%s takes no value; give it alone", option->name);
        return false;
    }
    if (option->max)
        return read_number(option, value);
    size_t choice = 0;
    if (option->choices && !og_find_name(value->text, option->choices, option->name, &choice))
        return false;
    value->number = choice;
    return true;
}

bool og_read_options(const char *const *given, const og_api_option *known, size_t count,
                     og_api_value *values)
{
    memset(values, 0, count * sizeof *values);
    const char **names = og_alloc(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = known[i].name;
    bool is_read = true;
    for (; given && *given && is_read; given++) {
        const size_t length = strcspn(*given, "=");
        char *name = og_format("%.*s", (int)length, *given);
        size_t index = 0;
        is_read = og_find_name(name, names, "option", &index) &&
                  read_value(&known[index], *given + length, &values[index]);
        free(name);
    }
    free(names);
    return is_read;
}
