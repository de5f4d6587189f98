#include "format/format.h"

#define FORMAT(name, file) extern const og_output_format name;
#include "format/formats.inc"
#undef FORMAT

const og_output_format *const og_output_formats[] = {
#define FORMAT(name, file) &(name),
#include "format/formats.inc"
#undef FORMAT
};

const size_t og_output_format_count = OG_COUNT(og_output_formats);

const char *const og_colouring_names[OG_COLOURING_COUNT] = {"kind", "work", "construct"};

const og_output_format *og_format_named(const char *name)
{
    for (size_t i = 0; i < og_output_format_count; i++)
        if (strcmp(og_output_formats[i]->name, name) == 0)
            return og_output_formats[i];
    return NULL;
}
