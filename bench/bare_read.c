/* bare-read ANCHOR: has libotf2 decode every event, in one thread, and does nothing with them. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    OTF2_LocationRef *ids;
    uint64_t count, capacity;
} locations;

static OTF2_CallbackCode note_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                       OTF2_LocationType type, uint64_t events,
                                       OTF2_LocationGroupRef group)
{
    (void)name, (void)type, (void)events, (void)group;
    locations *all = data;
    if (all->count < all->capacity)
        all->ids[all->count++] = id;
    return OTF2_CALLBACK_SUCCESS;
}

static bool read_location(OTF2_Reader *archive, OTF2_LocationRef id)
{
    uint64_t count = 0;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(archive, id);
    return events && OTF2_Reader_ReadAllLocalEvents(archive, events, &count) == OTF2_SUCCESS &&
           OTF2_Reader_CloseEvtReader(archive, events) == OTF2_SUCCESS;
}

int main(int argc, char **argv)
{
    OTF2_Reader *archive = argc == 2 ? OTF2_Reader_Open(argv[1]) : NULL;
    if (!archive) {
        (void)fputs("usage: bare-read ANCHOR\n", stderr);
        return 2;
    }
    locations all = {0};
    OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    OTF2_Reader_GetNumberOfLocations(archive, &all.capacity);
    all.ids = calloc(all.capacity + 1, sizeof *all.ids);
    if (!all.ids)
        return 1;

    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(archive);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, note_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive, definitions, callbacks, &all);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    bool is_read = OTF2_Reader_ReadAllGlobalDefinitions(archive, definitions, &count) == 0;

    for (uint64_t i = 0; i < all.count; i++)
        OTF2_Reader_SelectLocation(archive, all.ids[i]);
    OTF2_Reader_OpenEvtFiles(archive);
    for (uint64_t i = 0; i < all.count && is_read; i++)
        is_read = read_location(archive, all.ids[i]);
    free(all.ids);
    OTF2_Reader_Close(archive);
    return !is_read;
}
