#include "journal/windows.h"

#include "base/text.h"
#include "journal/cutter.h"

#include <inttypes.h>

typedef struct {
    uint64_t time, value;
} timed;

typedef OG_ARRAY(timed) timed_values;

OG_COMPARATOR(compare_times, timed, OG_ASCENDING(time))
OG_COMPARATOR(compare_barriers, og_edge_barrier, OG_ASCENDING(team), OG_ASCENDING(number),
              OG_ASCENDING(site))

static int list_switches_and_teams(const og_journal *journal, uint64_t end_time,
                                   timed_values *switches, timed_values *teams)
{
    int error = 0;
    for (uint32_t thread = 0; thread < journal->thread_count && !error; thread++) {
        og_entry_reader in = og_read_entries(journal, thread, end_time);
        for (og_entry entry = {0}; og_next_entry(&in, &entry);) {
            if (entry.kind == OG_ENTRY_RECORDING)
                OG_PUSH(*switches, (timed){entry.fields[1], entry.fields[0]});
            else if (entry.kind == OG_ENTRY_MASTER_BEGIN)
                OG_PUSH(*teams, (timed){entry.time, entry.fields[0]});
        }
        error = og_close_entries(&in);
    }
    OG_SORT(*switches, compare_times);
    return error;
}

static void add_window(og_journal_windows *self, const og_journal_head *head, uint64_t end_time,
                       og_recorded_window switched_on)
{
    const uint64_t from = OG_MAX(switched_on.from, OG_MAX(head->window_from, head->start_time));
    const uint64_t to = OG_MIN(switched_on.to, head->window_to ? head->window_to : UINT64_MAX);
    if (from >= to || from > end_time)
        return;
    self->ends_in_window = to > end_time;
    OG_PUSH(self->windows, (og_recorded_window){from, OG_MIN(to, end_time + 1)});
}

static int learn(og_journal_windows *self, const og_journal *journal, uint64_t end_time)
{
    int error = 0;
    while (self->has_run.count < journal->thread_count)
        OG_PUSH(self->has_run, (og_bytes){0});
    for (uint32_t thread = 0; thread < journal->thread_count && !error; thread++) {
        og_entry_reader in = og_read_entries(journal, thread, end_time);
        og_cutter cutter = og_open_cutter(journal, self, thread);
        cutter.learner = self;
        for (og_entry entry; og_next_cut_entry(&cutter, &in, &entry);) {
        }
        og_close_cutter(&cutter);
        error = og_close_entries(&in);
    }
    OG_SORT(self->barriers, compare_barriers);
    size_t kept = 0;
    OG_EACH (each, self->barriers)
        if (!kept || each->team != self->barriers.items[kept - 1].team ||
            each->number != self->barriers.items[kept - 1].number)
            self->barriers.items[kept++] = *each;
    self->barriers.count = kept;
    return error;
}

int og_find_windows(og_journal_windows *found, const og_journal *journal, uint64_t end_time)
{
    const og_journal_head *head = &journal->head;
    found->is_windowed = og_is_windowed(head);
    if (!found->is_windowed)
        return 0;
    timed_values switches = {0};
    timed_values teams = {0};
    const int error = list_switches_and_teams(journal, end_time, &switches, &teams);
    uint64_t on_since = head->starts_paused ? UINT64_MAX : 0;
    OG_EACH (each, switches) {
        if (!each->value)
            add_window(found, head, end_time, (og_recorded_window){on_since, each->time});
        on_since = each->value ? OG_MIN(on_since, each->time) : UINT64_MAX;
    }
    add_window(found, head, end_time, (og_recorded_window){on_since, UINT64_MAX});
    OG_EACH (team, teams)
        if (og_window_from(found, team->time) < found->windows.count)
            og_id_map_add(&found->teams, team->value);
    OG_FREE(switches.items, teams.items);
    return error ? error : learn(found, journal, end_time);
}

size_t og_window_from(const og_journal_windows *all, uint64_t time)
{
    return OG_BINARY_SEARCH(i, 0, all->windows.count, all->windows.items[i].to <= time);
}

bool og_is_recorded_at(const og_journal_windows *all, uint64_t time)
{
    const size_t index = og_window_from(all, time);
    return !all->is_windowed ||
           (index < all->windows.count && all->windows.items[index].from <= time);
}

char *og_describe_windows(const og_journal_windows *all, const og_journal_head *head)
{
    if (!all->windows.count)
        return og_copy("0 from 0 to 0");
    return og_format(
        "%zu from %" PRIu64 " to %" PRIu64, all->windows.count,
        og_saturating_sub(all->windows.items[0].from, head->window_origin),
        og_saturating_sub(OG_LAST(all->windows).to - all->ends_in_window, head->window_origin));
}

void og_journal_windows_free(og_journal_windows *all)
{
    OG_EACH (bits, all->has_run)
        free(bits->items);
    OG_FREE(all->windows.items, all->barriers.items, all->first_runs.items, all->has_run.items,
            all->untied_groups.items);
    og_id_map_free(&all->teams);
    og_id_map_free(&all->earlier_tasks);
    og_id_map_free(&all->untied_tasks);
}
