/* Without libarchive, any file that is no anchor is assumed to be packed. */
#include "base/text.h"
#include "input/packed_sources.h"

#if !OG_HAS_LIBARCHIVE
char *og_find_packed_sources(const char *file, const char *member, og_sources *sources,
                             bool *is_packed)
{
    (void)member, (void)sources;
    *is_packed = !og_ends_with(file, ".otf2");
    if (!*is_packed)
        return NULL;
    return og_format("%s is no OTF2 anchor, and this otter-graph was built without libarchive; if "
                     "it is a tar or zip file, unpack it first",
                     file);
}

char *og_first_packed_file(const char *folder)
{
    (void)folder;
    return NULL;
}
#endif
