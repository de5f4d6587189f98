/* Writes JSON, and keeps track of its commas. A key is NULL inside an array. */
#pragma once

#include "base/names.h"
#include "base/text.h"

/* Starts zeroed, except for `out`. */
typedef struct {
    og_writer *out;
    unsigned depth;
    bool has_member;
    size_t max_text_length;  /* in characters; 0 for no limit */
    unsigned lines_to_depth; /* members down to this depth get a line each */
} og_json;

/* `bracket` is '{' or '[', and then '}' or ']'. */
void og_json_open(og_json *json, const char *key, char bracket);
void og_json_close(og_json *json, char bracket);
/* A NULL text is written as null. */
void og_json_text(og_json *json, const char *key, const char *text);
void og_json_number(og_json *json, const char *key, uint64_t number);
/* As a string, since ids pass 2^53. */
void og_json_id(og_json *json, const char *key, uint64_t id);
void og_json_real(og_json *json, const char *key, double real);
void og_json_flag(og_json *json, const char *key, bool flag);
/* Writes an array, without the empty strings. */
void og_json_strings(og_json *json, const char *key, const og_strings *strings);
/* The site as file:line, or "" if it has no file. */
void og_json_location(og_json *json, const char *key, const og_names *names, uint32_t site);
