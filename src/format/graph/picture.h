/* Pictures that Graphviz draws. */
#pragma once

#include "format/format.h"

typedef struct {
    const og_page *page;
    const og_drawer *drawer;
    const char *format; /* one of Graphviz's */
} og_picture_request;

/* The request must outlive the job. */
og_isolated_job og_picture_job(const og_picture_request *request);
