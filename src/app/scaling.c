#include "app/scaling.h"

#include "app/analysis.h"

og_scaling og_analyse_series(const og_series *series, const og_run *largest,
                             const char *source_folder)
{
    static const uint64_t one_core = 1;
    og_scaling scaling = {series, og_find_growth(series, &largest->dag),
                          .forecasts = og_forecast_series(series, &largest->dag)};
    /* Only a what-if can make an analysis fail, and there is none. */
    free(og_analyse(&scaling.largest, largest, OG_LAST(series->sizes).median->path,
                    &(og_analysis_options){&one_core, 1, .source_folder = source_folder,
                                           .growth = &scaling.growth}));
    return scaling;
}

void og_scaling_free(og_scaling *scaling)
{
    og_forecasts_free(&scaling->forecasts);
    og_analysis_free(scaling->largest);
    free(scaling->growth.list.items);
}
