/* Writes attributes for DOT and GraphML, which both put fixed text before and after each value. */
#pragma once

#include "base/text.h"
#include "view/attributes.h"

/* How a format spells one attribute. */
typedef struct {
    og_snippet before, after;
    bool needs_escaping;
    og_syntax syntax;
} og_attribute_spelling;

/* The arrays are by attribute, and `present` has a bit for each value to write. */
static OG_INLINE void og_put_attributes(og_writer *out, const og_attribute_spelling *spellings,
                                        const og_value *values, uint32_t present)
{
    for (; present; present &= present - 1) {
        const og_attribute_spelling *spelling = &spellings[__builtin_ctz(present)];
        const og_value *value = &values[__builtin_ctz(present)];
        og_put_snippet(out, &spelling->before);
        if (spelling->needs_escaping)
            og_put_text(out, value->text, spelling->syntax);
        else if (value->text)
            og_put(out, value->text);
        else
            og_put_number(out, value->number);
        og_put_snippet(out, &spelling->after);
    }
}
