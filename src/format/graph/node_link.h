/* The nodes and edges of a view as JSON. */
#pragma once

#include "format/json.h"
#include "view/view.h"

/* Writes the keys "nodes" and "links" of an open object. */
void og_put_nodes_and_links(og_json *json, const og_view *view);
