/* What the page may ask. data/report/server.js is the other end. */
#pragma once

#include "explore/server.h"

/* `data` is an og_explorer. */
og_http_handler og_answer_request;
