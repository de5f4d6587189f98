#include "import/events/stacks.h"

#include "import/events/mpi_calls.h"

#include <otf2/OTF2_Definitions.h>

bool og_is_function(const og_archive *archive, const og_region *region)
{
    return region->role == OTF2_REGION_ROLE_FUNCTION && !og_is_mpi_call(archive, region) &&
           (region->paradigm == OTF2_PARADIGM_COMPILER || region->paradigm == OTF2_PARADIGM_USER ||
            region->paradigm == OTF2_PARADIGM_SAMPLING);
}

og_site og_function_of_region(const og_definitions *definitions, uint32_t region)
{
    const og_region own = og_region_at(definitions, region);
    return (og_site){og_name_of_region(definitions, region),
                     own.line ? og_defined(definitions, OG_DEF_STRING, own.file) : OG_NONE, OG_NONE,
                     .line = own.line};
}

uint32_t og_add_frame(og_translator *out, uint32_t caller, og_site function,
                      const og_source_location *line)
{
    const og_definitions *definitions = out->archive->definitions;
    og_site place = OG_NO_SITE;
    if (line && line->line)
        place = (og_site){OG_NONE, og_defined(definitions, OG_DEF_STRING, line->file),
                          function.label, .line = line->line};
    og_emit_at(out, &function, OG_FUNCTION, out->current, OG_NO_TASK, 0);
    og_emit_at(out, &place, OG_FRAME, out->current, caller == OG_NONE ? OG_NO_TASK : caller, 0);
    return out->thread.frames++;
}

void og_emit_sample(og_translator *out, uint32_t frame, og_mark mark, uint64_t ticks)
{
    if (out->current == OG_NO_TASK || frame == OG_NONE)
        return;
    if (out->thread.stack != frame + 1)
        og_emit(out, OG_STACK, out->current, frame);
    out->thread.stack = frame + 1;
    og_emit_at(out, NULL, OG_SAMPLE, out->current, ticks, mark);
}
