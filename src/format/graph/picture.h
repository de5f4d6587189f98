/* Pictures that Graphviz draws. */
#pragma once

#include "format/format.h"

typedef struct {
    const og_picture *picture;
    const og_dot_writer *dot_writer;
    const char *format; /* as Graphviz names it, such as "svg" */
} og_render_request;

/* The request must outlive the job. */
og_isolated_job og_render_job(const og_render_request *request);
