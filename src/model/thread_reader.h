/* Turns one location's events about teams and tasks into records, for thread_events.c. */
#pragma once

#include "model/paradigm.h"

/* The details of its own records. */
enum {
    OG_NEW_NAMESPACE, /* of the tasks that thread `other` creates in team `task` */
    OG_TEAM_SIZE, /* a thread is in team `other`; if it forks that, it asks for `task` threads */
    OG_OLD_TASK_EVENT,
};

/* Numbers the pairs of a team and a thread. */
typedef struct {
    og_id_map teams, pairs;
} og_namespace_numbers;

uint32_t og_number_namespace(og_namespace_numbers *numbers, uint64_t team, uint32_t thread);
void og_namespace_numbers_free(og_namespace_numbers *numbers);

/* `uses` has an og_region_use for each region. */
void *og_open_thread_reader(og_translator *out, const uint8_t *uses, og_record_kind own_kind);
void og_read_thread_event(void *data, const og_event *event);
void og_close_thread_reader(void *data, bool is_whole);
