/* Writes real OTF2 archives for tests. */
#pragma once

#include "import/records/records.h"

#include <otf2/otf2.h>

enum {
    TEST_CHUNK_BYTES = 256 * 1024
};

typedef struct {
    uint32_t name, file, line;
    OTF2_RegionRole role;
} archive_region;

typedef struct {
    OTF2_Archive *otf2;
    OTF2_AttributeList *attributes; /* of the next event */
    OTF2_GlobalDefWriter *definitions;
    og_string_table strings;
    og_id_map string_by_hash, attribute_by_name;
    OG_ARRAY(archive_region) regions;
    OG_ARRAY(OTF2_EvtWriter *) writers;
    uint32_t attribute_count;
    uint32_t process_name;
    uint64_t ticks_per_second;
    uint32_t threads_per_process; /* 0: all in one */
} archive;

/* Starts FOLDER/trace.otf2. */
archive *archive_open(const char *folder);
archive *archive_open_with(const char *folder, uint64_t chunk_bytes,
                           const OTF2_MemoryCallbacks *memory);
/* Defines what was asked for, and frees the archive. */
void archive_close(archive *out);

OTF2_EvtWriter *archive_events(archive *out, uint32_t location);
uint32_t archive_string(archive *out, const char *text);
uint32_t archive_add_region(archive *out, const char *name, OTF2_RegionRole role, const char *file,
                            uint32_t line);
/* These add an attribute to the next event. */
void archive_number(archive *out, const char *name, uint64_t value);
void archive_text(archive *out, const char *name, const char *value);

/* A new, empty folder. The caller frees the name, through remove_folder. */
char *make_folder(void);
void remove_folder(char *path);
