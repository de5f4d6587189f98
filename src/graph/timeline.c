#include "graph/timeline.h"

void og_timeline_free(og_timeline *timeline)
{
    if (timeline->model)
        og_spill_evict(&timeline->model->spill);
    og_column_free(&timeline->model_task);
    og_column_free(&timeline->moment_time);
    og_column_free(&timeline->moment_thread);
    timeline->model = NULL;
}
