/* Lets a report search inside its nodes: lists the waits, calls, loops and locks of a picture, each
 * with the nodes that hold it. */
#pragma once

#include "format/json.h"
#include "view/view.h"

/* Writes the key "sites". */
void og_put_site_index(og_json *json, const og_view *view);
