#include "base/progress.h"

static og_progress unwatched;

og_progress *og_current_progress = &unwatched;
