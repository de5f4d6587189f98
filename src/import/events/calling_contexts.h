/* Says which function of the program each frame of a sampled stack belongs to. */
#pragma once

#include "import/producer.h"

/* By calling context: a site with the function's name as its label, and the module as its
 * `function`. A frame that is not the program's has no label. Adds strings to the definitions. The
 * caller frees the array. */
og_site *og_name_calling_contexts(const og_archive *archive, og_definitions *definitions);
