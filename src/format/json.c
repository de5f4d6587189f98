#include "format/json.h"

static void put_line_break(const og_json *json)
{
    og_put(json->out, "\n");
    for (unsigned i = 0; i < json->depth; i++)
        og_put(json->out, "  ");
}

static void begin_member(og_json *json, const char *key)
{
    const bool has_own_line = json->depth && json->depth <= json->lines_to_depth;
    if (json->has_member)
        og_put(json->out, ",");
    if (has_own_line)
        put_line_break(json);
    else if (json->has_member)
        og_put(json->out, " ");
    json->has_member = true;
    if (key) {
        og_put(json->out, "\"");
        og_put(json->out, key);
        og_put(json->out, "\": ");
    }
}

void og_json_open(og_json *json, const char *key, char bracket)
{
    begin_member(json, key);
    og_put_bytes(json->out, &bracket, 1);
    json->depth++;
    json->has_member = false;
}

void og_json_close(og_json *json, char bracket)
{
    if (json->depth-- <= json->lines_to_depth && json->has_member)
        put_line_break(json);
    og_put_bytes(json->out, &bracket, 1);
    json->has_member = true;
    if (!json->depth)
        og_put(json->out, "\n");
}

void og_json_text(og_json *json, const char *key, const char *text)
{
    begin_member(json, key);
    if (!text) {
        og_put(json->out, "null");
        return;
    }
    og_writer shortened = {0};
    if (json->max_text_length && strlen(text) > json->max_text_length) {
        og_put_shortened(&shortened, text, json->max_text_length);
        text = og_writer_text(&shortened);
    }
    og_put_text_after(json->out, "\"", text, OG_TEXT_JSON);
    og_put(json->out, "\"");
    og_writer_finish(&shortened);
}

void og_json_number(og_json *json, const char *key, uint64_t number)
{
    begin_member(json, key);
    og_put_number(json->out, number);
}

void og_json_id(og_json *json, const char *key, uint64_t id)
{
    begin_member(json, key);
    og_put_number_after(json->out, "\"", id);
    og_put(json->out, "\"");
}

void og_json_real(og_json *json, const char *key, double real)
{
    begin_member(json, key);
    og_put_format(json->out, "%.10g", real);
}

void og_json_flag(og_json *json, const char *key, bool flag)
{
    begin_member(json, key);
    og_put(json->out, flag ? "true" : "false");
}

void og_json_strings(og_json *json, const char *key, const og_strings *strings)
{
    og_json_open(json, key, '[');
    OG_EACH (string, *strings)
        if (**string)
            og_json_text(json, NULL, *string);
    og_json_close(json, ']');
}

void og_json_location(og_json *json, const char *key, const og_names *names, uint32_t site)
{
    og_writer location = {0};
    og_put_construct(&location, names, site);
    og_json_text(json, key, og_writer_text(&location));
    og_writer_finish(&location);
}
