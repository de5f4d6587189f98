#include "analysis/advice.h"

void og_advice_free(og_advice *advice)
{
    OG_EACH (gain, advice->gains)
        free(gain->name);
    OG_EACH (finding, advice->findings)
        free(finding->name);
    free(advice->gains.items);
    free(advice->findings.items);
    free(advice->predictions.items);
    og_ranks_free(&advice->ranks);
    *advice = (og_advice){0};
}
