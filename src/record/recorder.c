#include "producer/record_format.h"
#include "record/definitions.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 256 * 1024,
    MAX_NAMES_TRIED = 100000
};

atomic_bool og_is_recording;

static OTF2_Archive *archive;
static char folder[PATH_MAX];
static uint64_t start_time;
static pid_t owner;
static const char *_Atomic failure;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static og_track *_Atomic newest_track;
static uint32_t track_count;

uint64_t og_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void og_recorder_fail(const char *reason)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&failure, &none, reason);
    og_is_recording = false;
}

static OTF2_ErrorCode on_otf2_error(void *data, const char *file, uint64_t line,
                                    const char *function, OTF2_ErrorCode code, const char *format,
                                    va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS)
        og_recorder_fail(OTF2_Error_GetDescription(code));
    return code;
}

/* One chunk for each buffer, so that it is written as soon as it is full. */
static void *allocate_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            uint64_t size)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(size));
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)data, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

/* A write beyond ulimit -f would kill the program. */
static OTF2_FlushType before_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final)
{
    (void)data, (void)location, (void)is_final;
    void *track = NULL;
    if (type == OTF2_FILETYPE_EVENTS)
        OTF2_EvtWriter_GetUserData(writer, &track);
    const uint64_t bytes = track ? ((og_track *)track)->flushed_bytes += CHUNK_BYTES : CHUNK_BYTES;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
        og_recorder_fail("a file would pass its size limit (ulimit -f)");
    return failure ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

static OTF2_TimeStamp after_flush(void *data, OTF2_FileType type, OTF2_LocationRef location)
{
    (void)data, (void)type, (void)location;
    return og_now();
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* mkdir either makes a folder or fails, also on a shared file system, so no trace is overwritten.
 * The path is absolute because the program may change its folder. */
static bool claim_folder(void)
{
    static const char *const rank_variables[] = {OG_RECORD_RANK_VARIABLES};
    const char *parent = getenv(OG_RECORD_FOLDER_VARIABLE);
    const char *rank = NULL;
    for (size_t i = 0; i < sizeof rank_variables / sizeof *rank_variables && !rank; i++)
        rank = getenv(rank_variables[i]);
    char path[PATH_MAX];
    const int length = snprintf(
        path, sizeof path - 16, "%s/%s%s%.12s", parent && *parent ? parent : OG_RECORD_USUAL_FOLDER,
        program_invocation_short_name, rank ? "-rank" : "", rank ? rank : "");
    errno = ENAMETOOLONG;
    if (length < 0 || (size_t)length >= sizeof path - 16)
        return false;
    make_folders(path);
    for (int tried = 1; mkdir(path, 0777) != 0; tried++) {
        if (errno != EEXIST || tried == MAX_NAMES_TRIED)
            return false;
        (void)snprintf(path + length, 16, ".%d", tried + 1);
    }
    return realpath(path, folder) != NULL;
}

static void stop_in_child(void)
{
    og_is_recording = false;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

static void give_up(const char *reason)
{
    (void)fprintf(stderr, "otter-graph: no trace was written: %s. The program is not affected.\n",
                  reason);
    if (*folder)
        nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

bool og_recorder_open(void)
{
    static const OTF2_FlushCallbacks flush = {before_flush, after_flush};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, free_chunk};
    if (!claim_folder()) {
        *folder = '\0';
        give_up(strerror(errno));
        return false;
    }
    OTF2_Error_RegisterCallback(on_otf2_error, NULL);
    archive = OTF2_Archive_Open(folder, "trace", OTF2_FILEMODE_WRITE, CHUNK_BYTES, CHUNK_BYTES,
                                OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    char version[16];
    (void)snprintf(version, sizeof version, "%d", OG_RECORD_VERSION);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL);
    OTF2_Archive_SetCreator(archive, "otter-graph record " OG_VERSION);
    OTF2_Archive_SetProperty(archive, OG_RECORD_VERSION_PROPERTY, version, true);
    OTF2_Archive_OpenEvtFiles(archive);
    if (failure) {
        give_up(failure);
        return false;
    }
    start_time = og_now();
    owner = getpid();
    pthread_atfork(NULL, NULL, stop_in_child);
    og_is_recording = true;
    return true;
}

bool og_track_grow(og_track *track)
{
    const size_t capacity = track->open_capacity * 2 + 64;
    uint64_t *larger = reallocarray(track->open, capacity, sizeof *larger);
    if (!larger) {
        og_recorder_fail("out of memory");
        return false;
    }
    track->open = larger;
    track->open_capacity = capacity;
    return true;
}

const og_track *og_newest_track(void)
{
    return newest_track;
}

og_track *og_track_open(void)
{
    og_track *track = calloc(1, sizeof *track);
    if (!track) {
        og_recorder_fail("out of memory");
        return NULL;
    }
    pthread_mutex_lock(&lock);
    track->number = track_count++;
    track->older = newest_track;
    newest_track = track;
    track->events = OTF2_Archive_GetEvtWriter(archive, track->number);
    pthread_mutex_unlock(&lock);
    track->attributes = OTF2_AttributeList_New();
    if (track->events)
        OTF2_EvtWriter_SetUserData(track->events, track);
    return track->events && track->attributes ? track : NULL;
}

void og_track_close(og_track *track)
{
    if (!track->events || failure)
        return;
    OTF2_EvtWriter_GetNumberOfEvents(track->events, &track->event_count);
    OTF2_Archive_CloseEvtWriter(archive, track->events);
    track->events = NULL;
    OTF2_AttributeList_Delete(track->attributes);
    free(track->constructs.slots);
    free(track->open);
}

static void finish_archive(og_track **tracks)
{
    for (og_track *track = newest_track; track; track = track->older) {
        og_track_close(track);
        tracks[track->number] = track;
    }
    if (failure)
        return;
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t i = 0; i < track_count && !failure; i++)
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
    OTF2_Archive_CloseDefFiles(archive);
    if (!failure)
        og_write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), tracks, track_count,
                             start_time);
    if (!failure)
        OTF2_Archive_Close(archive);
}

/* After a failure libotf2 is left alone, since it may not survive being closed. */
void og_recorder_close(void)
{
    if (owner != getpid())
        return;
    owner = 0;
    og_is_recording = false;
    og_track **tracks = calloc(track_count + 1, sizeof(og_track *));
    if (!tracks)
        og_recorder_fail("out of memory");
    else if (!failure)
        finish_archive(tracks);
    free(tracks);
    if (failure)
        give_up(failure);
}
