/* The entries of MPI operations, as OTF2 events. */
#include "journal/archive.h"

typedef struct {
    OTF2_EvtWriter *events;
    OTF2_AttributeList *attributes;
    uint64_t time;
    OTF2_CommRef comm;
    uint64_t request;
} operation;

static void write_message(const operation *of, const og_entry *entry)
{
    const uint32_t peer = (uint32_t)entry->fields[2];
    const uint32_t tag = (uint32_t)entry->fields[3];
    const uint64_t bytes = entry->fields[4];
    const bool is_receive = entry->kind == OG_ENTRY_RECEIVE;
    if (entry->kind == OG_ENTRY_SYNCHRONOUS_SEND)
        OTF2_AttributeList_AddUint64(of->attributes, OG_RECORD_SYNCHRONOUS, 1);
    if (is_receive && of->request)
        OTF2_EvtWriter_MpiIrecv(of->events, NULL, of->time, peer, of->comm, tag, bytes,
                                of->request);
    else if (is_receive)
        OTF2_EvtWriter_MpiRecv(of->events, NULL, of->time, peer, of->comm, tag, bytes);
    else if (of->request)
        OTF2_EvtWriter_MpiIsend(of->events, of->attributes, of->time, peer, of->comm, tag, bytes,
                                of->request);
    else
        OTF2_EvtWriter_MpiSend(of->events, of->attributes, of->time, peer, of->comm, tag, bytes);
}

static void write_collective(const operation *of, const og_entry *entry)
{
    const uint32_t root = (uint32_t)entry->fields[2];
    const OTF2_CollectiveOp kind = (OTF2_CollectiveOp)entry->fields[3];
    if (of->request) {
        OTF2_EvtWriter_NonBlockingCollectiveComplete(of->events, NULL, of->time, kind, of->comm,
                                                     root, 0, 0, of->request);
        return;
    }
    OTF2_EvtWriter_MpiCollectiveBegin(of->events, NULL, of->time);
    OTF2_EvtWriter_MpiCollectiveEnd(of->events, NULL, of->time, kind, of->comm, root, 0, 0);
}

static void write_awaited(const operation *of, const og_survey *survey, const og_entry *entry)
{
    if (!survey->stop_cause || (entry->fields[4] & OG_IS_ONLY_POSTED &&
                                og_id_map_get(&survey->completed_requests, of->request) != OG_NONE))
        return;
    for (uint32_t i = 0; i < og_entry_field_counts[OG_ENTRY_AWAIT]; i++)
        OTF2_EvtWriter_ParameterInt(of->events, NULL, of->time, OG_AWAITED_COMM_PARAMETER + i,
                                    (int64_t)(i ? entry->fields[i] : of->comm));
}

/* A recording that is cut short may lack the entry in which another thread names the comm. */
static void write_on_comm(operation of, const og_survey *survey, const og_entry *entry)
{
    const uint32_t number = og_id_map_get(&survey->comm_numbers, entry->fields[0]);
    if (number == OG_NONE)
        return;
    of.comm = OG_FIRST_MPI_COMM + number;
    of.request = entry->fields[1];
    if (entry->kind == OG_ENTRY_COLLECTIVE)
        write_collective(&of, entry);
    else if (entry->kind == OG_ENTRY_AWAIT)
        write_awaited(&of, survey, entry);
    else
        write_message(&of, entry);
}

void og_write_mpi_event(OTF2_EvtWriter *events, OTF2_AttributeList *attributes, uint64_t time,
                        const og_survey *survey, const og_entry *entry)
{
    const uint64_t request = entry->fields[0];
    switch (entry->kind) {
    case OG_ENTRY_COMM:
        break;
    case OG_ENTRY_POST_RECEIVE:
        OTF2_EvtWriter_MpiIrecvRequest(events, NULL, time, request);
        break;
    case OG_ENTRY_POST_COLLECTIVE:
        OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, time, request);
        break;
    case OG_ENTRY_SEND_END:
        OTF2_EvtWriter_MpiIsendComplete(events, NULL, time, request);
        break;
    case OG_ENTRY_CANCEL:
        OTF2_EvtWriter_MpiRequestCancelled(events, NULL, time, request);
        break;
    default:
        write_on_comm((operation){events, attributes, .time = time}, survey, entry);
    }
}
