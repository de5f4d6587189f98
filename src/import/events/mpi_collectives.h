/* What OTF2's operations and sizes say about the flow of a collective's data. */
#pragma once

#include "import/producer.h"

/* One member's event. */
typedef struct {
    uint32_t operation, root; /* as OTF2 has them */
    uint64_t sent, received;
    bool is_on_window;
    bool has_sources; /* a recording lists them */
} og_collective_event;

/* The flags of og_envelope. */
uint32_t og_role_in_collective(const og_archive *archive, const og_membership *own,
                               const og_collective_event *event);
