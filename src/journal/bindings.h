/* Which cores a process's threads were bound to. */
#pragma once

#include "base/containers/id_map.h"
#include "journal/journal.h"

/* The threads that have had one binding. */
typedef struct {
    uint64_t first_core, last_core, cores, available;
    uint64_t threads, preempted_ns;
    uint32_t last_thread;
} og_bound_threads;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_bound_threads) groups;
    og_id_map numbers;
    uint32_t present; /* the group of the last binding */
} og_bindings;

/* Takes an OG_ENTRY_BINDING or OG_ENTRY_PREEMPTED. The threads must come one after another. */
void og_note_binding(og_bindings *bindings, uint32_t thread, const og_entry *entry);
/* The value of OG_RECORD_BINDING_PROPERTY, or NULL. The caller frees it. */
char *og_describe_bindings(const og_bindings *bindings);
void og_bindings_free(og_bindings *bindings);
