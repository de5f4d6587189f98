#include "archive.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

/* libotf2 calls this for each archive that it writes, and libc's may ask a name server. */
long gethostid(void)
{
    return 1;
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static OTF2_TimeStamp end_of_flush(void *data, OTF2_FileType type, OTF2_LocationRef location)
{
    (void)data, (void)type, (void)location;
    return 1;
}

archive *archive_open(const char *folder)
{
    return archive_open_with(folder, TEST_CHUNK_BYTES, NULL);
}

archive *archive_open_with(const char *folder, uint64_t chunk_bytes,
                           const OTF2_MemoryCallbacks *memory)
{
    static const OTF2_FlushCallbacks flush = {always_flush, end_of_flush};
    archive *out = og_alloc(1, sizeof *out);
    out->otf2 = OTF2_Archive_Open(folder, "trace", OTF2_FILEMODE_WRITE, chunk_bytes,
                                  TEST_CHUNK_BYTES, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(out->otf2, &flush, NULL);
    if (memory)
        OTF2_Archive_SetMemoryCallbacks(out->otf2, memory, NULL);
    if (OTF2_Archive_SetSerialCollectiveCallbacks(out->otf2) != OTF2_SUCCESS)
        abort();
    OTF2_Archive_OpenEvtFiles(out->otf2);
    out->attributes = OTF2_AttributeList_New();
    out->definitions = OTF2_Archive_GetGlobalDefWriter(out->otf2);
    out->ticks_per_second = 1000000000;
    archive_string(out, "");
    return out;
}

OTF2_EvtWriter *archive_events(archive *out, uint32_t location)
{
    while (out->writers.count <= location)
        OG_PUSH(out->writers, OTF2_Archive_GetEvtWriter(out->otf2, out->writers.count));
    return out->writers.items[location];
}

uint32_t archive_string(archive *out, const char *text)
{
    uint64_t hash = 0;
    for (const char *at = text; *at; at++)
        hash = hash * 1099511628211U + (unsigned char)*at;
    const uint32_t next = (uint32_t)out->strings.starts.count;
    const uint32_t id = og_id_map_intern(&out->string_by_hash, hash, next);
    if (id == next) {
        og_string_add(&out->strings, text, strlen(text));
        OTF2_GlobalDefWriter_WriteString(out->definitions, id, text);
    }
    return id;
}

uint32_t archive_add_region(archive *out, const char *name, OTF2_RegionRole role, const char *file,
                            uint32_t line)
{
    const archive_region region = {archive_string(out, name), archive_string(out, file), line,
                                   role};
    OG_PUSH(out->regions, region);
    return (uint32_t)out->regions.count - 1;
}

static uint32_t attribute(archive *out, const char *name, OTF2_Type type)
{
    const uint32_t string = archive_string(out, name);
    const uint32_t id = og_id_map_intern(&out->attribute_by_name, string, out->attribute_count);
    if (id == out->attribute_count)
        OTF2_GlobalDefWriter_WriteAttribute(out->definitions, out->attribute_count++, string, 0,
                                            type);
    return id;
}

void archive_number(archive *out, const char *name, uint64_t value)
{
    OTF2_AttributeList_AddUint64(out->attributes, attribute(out, name, OTF2_TYPE_UINT64), value);
}

void archive_text(archive *out, const char *name, const char *value)
{
    const uint32_t id = attribute(out, name, OTF2_TYPE_STRING);
    OTF2_AttributeList_AddStringRef(out->attributes, id, archive_string(out, value));
}

static void define_locations(archive *out)
{
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out->definitions, 0, 0, 0,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_Archive_OpenDefFiles(out->otf2);
    for (uint32_t i = 0; i < out->writers.count; i++) {
        const uint32_t group = out->threads_per_process ? i / out->threads_per_process : 0;
        if (i == group * out->threads_per_process)
            OTF2_GlobalDefWriter_WriteLocationGroup(out->definitions, group, out->process_name,
                                                    OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                    OTF2_UNDEFINED_LOCATION_GROUP);
        uint64_t events = 0;
        OTF2_EvtWriter_GetNumberOfEvents(out->writers.items[i], &events);
        OTF2_Archive_CloseEvtWriter(out->otf2, out->writers.items[i]);
        OTF2_Archive_CloseDefWriter(out->otf2, OTF2_Archive_GetDefWriter(out->otf2, i));
        OTF2_GlobalDefWriter_WriteLocation(out->definitions, i, 0, OTF2_LOCATION_TYPE_CPU_THREAD,
                                           events, group);
    }
    OTF2_Archive_CloseDefFiles(out->otf2);
    OTF2_Archive_CloseEvtFiles(out->otf2);
}

void archive_close(archive *out)
{
    OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, out->ticks_per_second, 0,
                                              UINT64_MAX, OTF2_UNDEFINED_TIMESTAMP);
    define_locations(out);
    for (uint32_t i = 0; i < out->regions.count; i++) {
        const archive_region *region = &out->regions.items[i];
        OTF2_GlobalDefWriter_WriteRegion(
            out->definitions, i, region->name, region->name, 0, region->role,
            region->role == OTF2_REGION_ROLE_FUNCTION ? OTF2_PARADIGM_COMPILER
                                                      : OTF2_PARADIGM_OPENMP,
            OTF2_REGION_FLAG_NONE, region->file, region->line, region->line);
    }
    if (OTF2_Archive_Close(out->otf2) != OTF2_SUCCESS)
        abort();
    OTF2_AttributeList_Delete(out->attributes);
    og_string_table_free(&out->strings);
    og_id_map_free(&out->string_by_hash);
    og_id_map_free(&out->attribute_by_name);
    free(out->regions.items);
    free(out->writers.items);
    free(out);
}

char *make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = og_format("%s/otter-graph-test-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(path))
        abort();
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_folder(char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(path);
}
