/* The nodes and edges of a view as JSON. */
#pragma once

#include "format/json.h"
#include "view/view.h"

/* The members "nodes" and "links". */
void og_put_nodes_and_links(og_json *json, const og_view *view);
