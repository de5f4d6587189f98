#include "record/definitions.h"

#include "producer/record_format.h"
#include "record/places.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_IT_IS(name) name

typedef struct {
    OTF2_GlobalDefWriter *writer;
    OTF2_StringRef next_string;
} definer;

static OTF2_StringRef define_string(definer *self, const char *text)
{
    if (!*text && self->next_string)
        return 0;
    OTF2_GlobalDefWriter_WriteString(self->writer, self->next_string, text);
    return self->next_string++;
}

/* The names are Score-P's, which other tools know. */
static void define_region(definer *self, OTF2_RegionRef id, const og_construct *construct)
{
    static const struct {
        const char *name;
        OTF2_RegionRole role;
    } kinds[] = {
        [OG_PARALLEL_CONSTRUCT] = {"parallel", OTF2_REGION_ROLE_PARALLEL},
        [OG_TASK_CONSTRUCT] = {"create task", OTF2_REGION_ROLE_TASK_CREATE},
        [OG_TASKWAIT_CONSTRUCT] = {"taskwait", OTF2_REGION_ROLE_TASK_WAIT},
        [OG_TASKWAIT_DEPEND_CONSTRUCT] = {"taskwait depend", OTF2_REGION_ROLE_TASK_WAIT},
        [OG_TASKGROUP_CONSTRUCT] = {"taskgroup", OTF2_REGION_ROLE_CODE},
        [OG_TASKGROUP_WAIT_CONSTRUCT] = {"taskgroup wait", OTF2_REGION_ROLE_TASK_WAIT},
        [OG_BARRIER_CONSTRUCT] = {"barrier", OTF2_REGION_ROLE_BARRIER},
        [OG_IMPLICIT_BARRIER_CONSTRUCT] = {"implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    };
    const og_place place = og_place_of(construct->address);
    const char *slash = strrchr(place.file, '/');
    char text[sizeof place.file + 64];
    int length = snprintf(text, sizeof text, "!$omp %s%s%s", kinds[construct->kind].name,
                          *place.file ? " @" : "", slash ? slash + 1 : place.file);
    if (place.line)
        (void)snprintf(text + length, sizeof text - (size_t)length, ":%u", place.line);
    const OTF2_StringRef name = define_string(self, text);
    const OTF2_StringRef function = define_string(self, place.function);
    const OTF2_StringRef file = define_string(self, place.file);
    OTF2_GlobalDefWriter_WriteRegion(self->writer, id, name, name, function,
                                     kinds[construct->kind].role, OTF2_PARADIGM_OPENMP,
                                     OTF2_REGION_FLAG_NONE, file, place.line, place.line);
}

static void define_regions(definer *self)
{
    size_t count = 0;
    og_construct *constructs = og_list_constructs(&count);
    if (!constructs) {
        og_recorder_fail("out of memory");
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        define_region(self, i, &constructs[i]);
    og_places_close();
    free(constructs);
}

/* One communicator holds every thread, so a thread's rank in it is its location. */
static void define_threads(definer *self, og_track *const *tracks, uint32_t count)
{
    char text[256] = "";
    gethostname(text, sizeof text - 1);
    const OTF2_StringRef host = define_string(self, text);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(self->writer, 0, host, define_string(self, "node"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        self->writer, 0, define_string(self, program_invocation_short_name),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
    uint64_t *members = calloc(count + 1, sizeof *members);
    if (!members) {
        og_recorder_fail("out of memory");
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        members[i] = i;
        (void)snprintf(text, sizeof text, "thread %u", i);
        OTF2_GlobalDefWriter_WriteLocation(self->writer, i, define_string(self, text),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, tracks[i]->event_count,
                                           0);
    }
    const OTF2_StringRef name = define_string(self, "all threads");
    for (OTF2_GroupRef group = 0; group < 2; group++)
        OTF2_GlobalDefWriter_WriteGroup(self->writer, group, name,
                                        group ? OTF2_GROUP_TYPE_COMM_GROUP
                                              : OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                        OTF2_PARADIGM_OPENMP, OTF2_GROUP_FLAG_NONE, count, members);
    OTF2_GlobalDefWriter_WriteComm(self->writer, 0, name, 1, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    free(members);
}

void og_write_definitions(OTF2_GlobalDefWriter *writer, og_track *const *tracks, uint32_t count,
                          uint64_t start_time)
{
    static const char *const attributes[OG_RECORD_ATTRIBUTE_COUNT] = {
        OG_RECORD_ATTRIBUTE_NAMES(AS_IT_IS)};
    static const char *const parameters[OG_DEPEND_TYPE_COUNT] = {
        "depend(in)", "depend(out)", "depend(inoutset)", "depend(mutexinoutset)", "depend(other)"};
    definer self = {writer, 0};
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, start_time, og_now() - start_time,
                                              OTF2_UNDEFINED_TIMESTAMP);
    define_string(&self, "");
    for (uint32_t i = 0; i < OG_RECORD_ATTRIBUTE_COUNT; i++)
        OTF2_GlobalDefWriter_WriteAttribute(writer, i, define_string(&self, attributes[i]), 0,
                                            OTF2_TYPE_UINT64);
    for (uint32_t i = 0; i < OG_DEPEND_TYPE_COUNT; i++)
        OTF2_GlobalDefWriter_WriteParameter(writer, i, define_string(&self, parameters[i]),
                                            OTF2_PARAMETER_TYPE_UINT64);
    define_threads(&self, tracks, count);
    define_regions(&self);
}
