/* The entries of MPI operations, as OTF2 events. */
#include "journal/thread_writer.h"

static void note_skipped(og_thread_writer *self)
{
    if (self->skipped)
        og_add_attribute(self, OG_RECORD_SKIPPED, self->skipped);
}

static void write_message(og_thread_writer *self, OTF2_CommRef comm, const og_entry *entry)
{
    const uint64_t request = entry->fields[1];
    const uint32_t peer = (uint32_t)entry->fields[2];
    const uint32_t tag = (uint32_t)entry->fields[3];
    const uint64_t bytes = entry->fields[4];
    const bool is_receive = entry->kind == OG_ENTRY_RECEIVE;
    if (entry->kind == OG_ENTRY_SYNCHRONOUS_SEND)
        og_add_attribute(self, OG_RECORD_SYNCHRONOUS, 1);
    note_skipped(self);
    if (is_receive && request)
        OG_WRITE_EVENT(self, MPI_IRECV, peer, comm, tag, bytes, request);
    else if (is_receive)
        OG_WRITE_EVENT(self, MPI_RECV, peer, comm, tag, bytes);
    else if (request)
        OG_WRITE_EVENT(self, MPI_ISEND, peer, comm, tag, bytes, request);
    else
        OG_WRITE_EVENT(self, MPI_SEND, peer, comm, tag, bytes);
}

static void write_collective(og_thread_writer *self, OTF2_CommRef comm, const og_entry *entry)
{
    const uint64_t request = entry->fields[1];
    const uint32_t root = (uint32_t)entry->fields[2];
    const OTF2_CollectiveOp kind = (OTF2_CollectiveOp)entry->fields[3];
    if (request) {
        note_skipped(self);
        OG_WRITE_EVENT(self, NON_BLOCKING_COLLECTIVE_COMPLETE, kind, comm, root, self->sent,
                       self->received, request);
        return;
    }
    OG_WRITE_EVENT(self, MPI_COLLECTIVE_BEGIN, 0);
    note_skipped(self);
    OG_WRITE_EVENT(self, MPI_COLLECTIVE_END, kind, comm, root, self->sent, self->received);
}

static void write_epoch(og_thread_writer *self, OTF2_RmaWinRef window, const og_entry *entry)
{
    const uint32_t rank = (uint32_t)entry->fields[2];
    switch (entry->fields[1]) {
    case OG_OPENS_EPOCH:
        OG_WRITE_EVENT(self, RMA_SYNC, window, rank, OTF2_RMA_SYNC_TYPE_NOTIFY_OUT);
        break;
    case OG_CLOSES_EPOCH:
        OG_WRITE_EVENT(self, RMA_SYNC, window, rank, OTF2_RMA_SYNC_TYPE_NOTIFY_IN);
        break;
    case OG_LOCKS_WINDOW:
        OG_WRITE_EVENT(self, RMA_REQUEST_LOCK, window, rank, 0, OTF2_LOCK_EXCLUSIVE);
        break;
    case OG_SHARES_WINDOW:
        OG_WRITE_EVENT(self, RMA_REQUEST_LOCK, window, rank, 0, OTF2_LOCK_SHARED);
        break;
    case OG_UNLOCKS_WINDOW:
        OG_WRITE_EVENT(self, RMA_RELEASE_LOCK, window, rank, 0);
        break;
    default:
        OG_WRITE_EVENT(self, RMA_SYNC, window, rank, OTF2_RMA_SYNC_TYPE_MEMORY);
    }
}

static void write_parameters(og_thread_writer *self, OTF2_ParameterRef first, OTF2_CommRef comm,
                             const og_entry *entry)
{
    for (uint32_t i = 0; i < og_entry_field_counts[entry->kind]; i++)
        OG_WRITE_EVENT(self, PARAMETER_INT, first + i, i ? entry->fields[i] : comm);
}

static bool is_still_awaited(const og_survey *survey, const og_entry *entry)
{
    return survey->stop_cause &&
           (!(entry->fields[4] & OG_IS_ONLY_POSTED) ||
            og_id_map_get(&survey->completed_requests, entry->fields[1]) == OG_NONE);
}

/* A recording that is cut short may lack the entry in which another thread names the comm. */
static void write_on_comm(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t number = og_id_map_get(&self->survey->comm_numbers, entry->fields[0]);
    if (number == OG_NONE)
        return;
    const OTF2_CommRef comm = OG_FIRST_MPI_COMM + number;
    if (entry->kind == OG_ENTRY_COLLECTIVE)
        write_collective(self, comm, entry);
    else if (entry->kind == OG_ENTRY_EPOCH)
        write_epoch(self, number, entry);
    else if (entry->kind == OG_ENTRY_PART)
        write_parameters(self, OG_PART_COMM_PARAMETER, comm, entry);
    else if (entry->kind != OG_ENTRY_AWAIT)
        write_message(self, comm, entry);
    else if (is_still_awaited(self->survey, entry))
        write_parameters(self, OG_AWAITED_COMM_PARAMETER, comm, entry);
}

void og_write_mpi_entry(og_thread_writer *self, const og_entry *entry)
{
    const uint64_t *fields = entry->fields;
    switch (entry->kind) {
    case OG_ENTRY_COMM:
    case OG_ENTRY_COMM_ORIGIN:
    case OG_ENTRY_COMM_NAME:
        break;
    case OG_ENTRY_POST_RECEIVE:
        OG_WRITE_EVENT(self, MPI_IRECV_REQUEST, fields[0]);
        break;
    case OG_ENTRY_POST_COLLECTIVE:
        OG_WRITE_EVENT(self, NON_BLOCKING_COLLECTIVE_REQUEST, fields[0]);
        break;
    case OG_ENTRY_SEND_END:
        OG_WRITE_EVENT(self, MPI_ISEND_COMPLETE, fields[0]);
        break;
    case OG_ENTRY_CANCEL:
        OG_WRITE_EVENT(self, MPI_REQUEST_CANCELLED, fields[0]);
        break;
    case OG_ENTRY_SIZES:
        self->sent = fields[0];
        self->received = fields[1];
        break;
    case OG_ENTRY_SKIPPED_OPERATIONS:
        self->skipped = fields[0];
        break;
    case OG_ENTRY_SOURCES:
        OG_WRITE_EVENT(self, PARAMETER_INT, OG_SOURCES_PARAMETER,
                       fields[0] << 32 | (uint32_t)fields[1]);
        break;
    default:
        write_on_comm(self, entry);
        self->sent = self->received = self->skipped = 0;
    }
}
