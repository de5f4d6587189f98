/* The explorer's HTTP requests. data/report/server.js is their client. */
#pragma once

#include "explore/server.h"

/* `data` is an og_explorer. */
og_http_handler og_answer_request;
