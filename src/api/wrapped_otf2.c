/* libotf2's readers, and the memory that it hands over. When it fails it is left to return, so that
 * it cleans up; the attempt stops before anything is made of what it read. */
#include "api/attempt.h"
#include "api/wrap.h"

#include <otf2/otf2.h>

static og_release release_reader;

WRAP(OTF2_Reader_Open, OTF2_Reader *, const char *anchor)
{
    /* It does not check its allocations for the anchor's properties. */
    OTF2_Reader *reader = NULL;
    if (og_has_headroom())
        reader = real_OTF2_Reader_Open(anchor);
    if (reader)
        og_acquire(reader, release_reader);
    og_stop_if_failed();
    return reader;
}

WRAP(OTF2_Reader_Close, OTF2_ErrorCode, OTF2_Reader *reader)
{
    og_let_go(reader, release_reader);
    return real_OTF2_Reader_Close(reader);
}

static void release_reader(void *resource)
{
    real_OTF2_Reader_Close(resource);
}

WRAP(OTF2_Reader_ReadGlobalDefinitions, OTF2_ErrorCode, OTF2_Reader *reader,
     OTF2_GlobalDefReader *file, uint64_t count, uint64_t *read)
{
    const OTF2_ErrorCode code = real_OTF2_Reader_ReadGlobalDefinitions(reader, file, count, read);
    og_stop_if_failed();
    return code;
}

WRAP(OTF2_Reader_ReadLocalDefinitions, OTF2_ErrorCode, OTF2_Reader *reader, OTF2_DefReader *file,
     uint64_t count, uint64_t *read)
{
    const OTF2_ErrorCode code = real_OTF2_Reader_ReadLocalDefinitions(reader, file, count, read);
    og_stop_if_failed();
    return code;
}

static void hold_result(OTF2_ErrorCode code, void *block)
{
    if (code == OTF2_SUCCESS && block)
        og_acquire(block, og_release_block);
}

WRAP(OTF2_Reader_GetCreator, OTF2_ErrorCode, OTF2_Reader *reader, char **creator)
{
    const OTF2_ErrorCode code = real_OTF2_Reader_GetCreator(reader, creator);
    hold_result(code, *creator);
    return code;
}

WRAP(OTF2_Reader_GetPropertyNames, OTF2_ErrorCode, OTF2_Reader *reader, uint32_t *count,
     char ***names)
{
    const OTF2_ErrorCode code = real_OTF2_Reader_GetPropertyNames(reader, count, names);
    hold_result(code, *names);
    return code;
}

WRAP(OTF2_Reader_GetProperty, OTF2_ErrorCode, OTF2_Reader *reader, const char *name, char **value)
{
    const OTF2_ErrorCode code = real_OTF2_Reader_GetProperty(reader, name, value);
    hold_result(code, *value);
    return code;
}

/* An attempt keeps the handler of otf2_handler.c. */
WRAP(OTF2_Error_RegisterCallback, OTF2_ErrorCallback, OTF2_ErrorCallback handler, void *data)
{
    if (og_is_attempting())
        return NULL;
    return real_OTF2_Error_RegisterCallback(handler, data);
}
