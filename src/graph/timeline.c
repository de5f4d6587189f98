#include "graph/timeline.h"

void og_timeline_free(og_timeline *timeline)
{
    og_history_free(&timeline->history);
    og_column_free(&timeline->first_fragment);
    og_column_free(&timeline->place_in_trace);
    og_column_free(&timeline->moment_time);
    og_column_free(&timeline->moment_thread);
}
