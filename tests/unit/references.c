/* Every kind of event and definition, with references that hold and references that dangle. */
#include "graph_checks.h"
#include "unit.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
    DEFINED = 0,
    DANGLING = 77
};

typedef struct {
    archive *out;
    uint32_t target;
    uint64_t references, events;
} record_writer;

static uint8_t refer(record_writer *self)
{
    self->references++;
    /* Each dangles at an id of its own, since a definition that repeats one is told of it once. */
    return (uint8_t)(self->target == DEFINED ? DEFINED : DANGLING + self->references);
}

#define REF refer(self)
#define EVENT(name, ...)                                                                           \
    assert_int_equal(OTF2_EvtWriter_##name(events, NULL, self->events++, ##__VA_ARGS__),           \
                     OTF2_SUCCESS)
#define DEFINITION(name, ...)                                                                      \
    assert_int_equal(OTF2_GlobalDefWriter_Write##name(self->out->definitions, __VA_ARGS__),        \
                     OTF2_SUCCESS)

static void write_every_event(record_writer *self)
{
    OTF2_EvtWriter *events = archive_events(self->out, 0);
    EVENT(BufferFlush, 0);
    EVENT(MeasurementOnOff, 0);
    EVENT(Enter, REF);
    EVENT(Leave, REF);
    EVENT(MpiSend, 0, REF, 0, 0);
    EVENT(MpiIsend, 0, REF, 0, 0, 0);
    EVENT(MpiIsendComplete, 0);
    EVENT(MpiIrecvRequest, 0);
    EVENT(MpiRecv, 0, REF, 0, 0);
    EVENT(MpiIrecv, 0, REF, 0, 0, 0);
    EVENT(MpiRequestTest, 0);
    EVENT(MpiRequestCancelled, 0);
    EVENT(MpiCollectiveBegin);
    EVENT(MpiCollectiveEnd, 0, REF, 0, 0, 0);
    EVENT(OmpFork, 0);
    EVENT(OmpJoin);
    EVENT(OmpAcquireLock, 0, 0);
    EVENT(OmpReleaseLock, 0, 0);
    EVENT(Metric, REF, 1, (const OTF2_Type[]){OTF2_TYPE_UINT64}, &(OTF2_MetricValue){0});
    EVENT(ParameterString, REF, REF);
    EVENT(ParameterInt, REF, 0);
    EVENT(ParameterUnsignedInt, REF, 0);
    EVENT(RmaWinCreate, REF);
    EVENT(RmaWinDestroy, REF);
    EVENT(RmaCollectiveBegin);
    EVENT(RmaCollectiveEnd, 0, 0, REF, 0, 0, 0);
    EVENT(RmaGroupSync, 0, REF, REF);
    EVENT(RmaRequestLock, REF, 0, 0, 0);
    EVENT(RmaAcquireLock, REF, 0, 0, 0);
    EVENT(RmaTryLock, REF, 0, 0, 0);
    EVENT(RmaReleaseLock, REF, 0, 0);
    EVENT(RmaSync, REF, 0, 0);
    EVENT(RmaWaitChange, REF);
    EVENT(RmaPut, REF, 0, 0, 0);
    EVENT(RmaGet, REF, 0, 0, 0);
    EVENT(RmaAtomic, REF, 0, 0, 0, 0, 0);
    EVENT(RmaOpCompleteBlocking, REF, 0);
    EVENT(RmaOpCompleteNonBlocking, REF, 0);
    EVENT(RmaOpTest, REF, 0);
    EVENT(RmaOpCompleteRemote, REF, 0);
    EVENT(ThreadFork, 0, 0);
    EVENT(ThreadJoin, 0);
    EVENT(ThreadTeamBegin, REF);
    EVENT(ThreadTeamEnd, REF);
    EVENT(ThreadAcquireLock, 0, 0, 0);
    EVENT(ThreadReleaseLock, 0, 0, 0);
    EVENT(ThreadTaskCreate, REF, 0, 0);
    EVENT(ThreadTaskSwitch, REF, 0, 0);
    EVENT(ThreadTaskComplete, REF, 0, 0);
    EVENT(ThreadCreate, REF, 0);
    EVENT(ThreadBegin, REF, 0);
    EVENT(ThreadWait, REF, 0);
    EVENT(ThreadEnd, REF, 0);
    EVENT(CallingContextEnter, REF, 0);
    EVENT(CallingContextLeave, REF);
    EVENT(CallingContextSample, REF, 0, REF);
    EVENT(IoCreateHandle, REF, 0, 0, 0);
    EVENT(IoDestroyHandle, REF);
    EVENT(IoDuplicateHandle, REF, REF, 0);
    EVENT(IoSeek, REF, 0, 0, 0);
    EVENT(IoChangeStatusFlags, REF, 0);
    EVENT(IoDeleteFile, REF, REF);
    EVENT(IoOperationBegin, REF, 0, 0, 0, 0);
    EVENT(IoOperationTest, REF, 0);
    EVENT(IoOperationIssued, REF, 0);
    EVENT(IoOperationComplete, REF, 0, 0);
    EVENT(IoOperationCancelled, REF, 0);
    EVENT(IoAcquireLock, REF, 0);
    EVENT(IoReleaseLock, REF, 0);
    EVENT(IoTryLock, REF, 0);
    EVENT(ProgramBegin, REF, 1, (const uint32_t[]){REF});
    EVENT(ProgramEnd, 0);
    EVENT(NonBlockingCollectiveRequest, 0);
    EVENT(NonBlockingCollectiveComplete, 0, REF, 0, 0, 0, 0);
    EVENT(CommCreate, REF);
    EVENT(CommDestroy, REF);
}

static void write_every_definition(record_writer *self, uint8_t id)
{
    DEFINITION(Paradigm, 0, REF, 0);
    DEFINITION(ParadigmProperty, 0, 0, OTF2_TYPE_STRING, (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(IoParadigm, id, REF, REF, 0, 0, 1, (const OTF2_IoParadigmProperty[]){0},
               (const OTF2_Type[]){OTF2_TYPE_STRING}, &(OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(Attribute, id, REF, REF, OTF2_TYPE_STRING);
    DEFINITION(SystemTreeNode, id, REF, REF, REF);
    DEFINITION(LocationGroup, id, REF, 0, REF, REF);
    DEFINITION(Region, id, REF, REF, REF, 0, 0, 0, REF, 0, 0);
    DEFINITION(Callsite, id, REF, 0, REF, REF);
    DEFINITION(Callpath, id, REF, REF);
    DEFINITION(Group, id, REF, OTF2_GROUP_TYPE_LOCATIONS, 0, 0, 1, (const uint64_t[]){REF});
    DEFINITION(MetricMember, id, REF, REF, 0, 0, OTF2_TYPE_STRING, 0, 0, REF);
    DEFINITION(MetricClass, id, 1, (const uint32_t[]){REF}, 0, 0);
    DEFINITION(MetricInstance, id + 1, REF, REF, 0, REF);
    DEFINITION(Comm, id, REF, REF, REF, 0);
    DEFINITION(Parameter, id, REF, 0);
    DEFINITION(RmaWin, id, REF, REF, 0);
    DEFINITION(MetricClassRecorder, REF, REF);
    DEFINITION(SystemTreeNodeProperty, REF, REF, OTF2_TYPE_STRING,
               (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(SystemTreeNodeDomain, REF, 0);
    DEFINITION(LocationGroupProperty, REF, REF, OTF2_TYPE_STRING,
               (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(LocationProperty, REF, REF, OTF2_TYPE_STRING,
               (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(CartDimension, id, REF, 0, 0);
    DEFINITION(CartTopology, id, REF, REF, 1, (const uint32_t[]){REF});
    DEFINITION(CartCoordinate, REF, 0, 1, (const uint32_t[]){0});
    DEFINITION(SourceCodeLocation, id, REF, 0);
    DEFINITION(CallingContext, id, REF, REF, REF);
    DEFINITION(CallingContextProperty, REF, REF, OTF2_TYPE_STRING,
               (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(InterruptGenerator, id, REF, 0, 0, 0, 0);
    DEFINITION(IoFileProperty, REF, REF, OTF2_TYPE_STRING, (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(IoRegularFile, id, REF, REF);
    DEFINITION(IoDirectory, id + 1, REF, REF);
    DEFINITION(IoHandle, id, REF, REF, REF, 0, REF, REF);
    DEFINITION(IoPreCreatedHandleState, REF, 0, 0);
    DEFINITION(CallpathParameter, REF, REF, OTF2_TYPE_STRING,
               (OTF2_AttributeValue){.stringRef = REF});
    DEFINITION(InterComm, id + 1, REF, REF, REF, REF, 0);
}

static uint64_t count_undefined(const og_diagnosis *diagnosis)
{
    uint64_t count = 0;
    for (og_code code = OG_UNDEFINED_LOCATION; code <= OG_UNDEFINED_REFERENCE; code++)
        count += diagnosis->faults[code].count;
    return count;
}

static record_writer start(const char *folder)
{
    record_writer self = {.out = archive_open(folder), .target = DEFINED};
    archive_events(self.out, 0);
    write_every_definition(&self, DEFINED);
    self.references = 0;
    return self;
}

static void expect_dangling(const char *folder, const record_writer *self, uint64_t count)
{
    archive_close(self->out);
    loaded trace = load(folder);
    assert_int_equal(trace.diagnosis->faults[OG_DAMAGED_FILE].count, 0);
    assert_int_equal(trace.diagnosis->faults[OG_UNKNOWN_RECORD].count, 0);
    assert_int_equal(trace.diagnosis->facts.events, self->events);
    assert_int_equal(count_undefined(trace.diagnosis), count);
    loaded_free(&trace);
}

static void every_event_is_read_without_alarm(void **state)
{
    record_writer self = start(*state);
    write_every_event(&self);
    OTF2_EvtWriter *events = archive_events(self.out, 0);
    OTF2_EvtWriter_OmpTaskCreate(events, NULL, self.events++, 1);
    OTF2_EvtWriter_OmpTaskSwitch(events, NULL, self.events++, 1);
    OTF2_EvtWriter_OmpTaskComplete(events, NULL, self.events++, 1);
    expect_dangling(*state, &self, 0);
}

static void every_dangling_reference_of_an_event_is_counted(void **state)
{
    record_writer self = start(*state);
    self.target = DANGLING;
    write_every_event(&self);
    assert_true(self.references > 50);
    expect_dangling(*state, &self, self.references);
}

static void every_dangling_reference_of_a_definition_is_counted(void **state)
{
    record_writer self = start(*state);
    self.target = DANGLING;
    write_every_definition(&self, 10);
    assert_true(self.references > 50);
    expect_dangling(*state, &self, self.references);
}

static void attributes_of_every_reference_type_are_checked(void **state)
{
    record_writer self = start(*state);
    for (int type = OTF2_TYPE_STRING; type <= OTF2_TYPE_LOCATION_GROUP; type++) {
        for (uint64_t id = DEFINED; id <= DANGLING; id += DANGLING) {
            OTF2_AttributeList_AddAttribute(self.out->attributes, DEFINED, type,
                                            (OTF2_AttributeValue){.uint64 = id});
            OTF2_EvtWriter_MpiCollectiveBegin(archive_events(self.out, 0), self.out->attributes,
                                              self.events++);
        }
    }
    OTF2_AttributeList_AddUint8(self.out->attributes, DANGLING, 0);
    OTF2_EvtWriter_MpiCollectiveBegin(archive_events(self.out, 0), self.out->attributes,
                                      self.events++);
    expect_dangling(*state, &self, OTF2_TYPE_LOCATION_GROUP - OTF2_TYPE_STRING + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(every_event_is_read_without_alarm),
        IN_FOLDER(every_dangling_reference_of_an_event_is_counted),
        IN_FOLDER(every_dangling_reference_of_a_definition_is_counted),
        IN_FOLDER(attributes_of_every_reference_type_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
