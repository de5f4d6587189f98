/* Decides whether an excerpt of a trace will do for a focus. If in doubt, it will not. */
#pragma once

#include "graph/focus.h"
#include "import/excerpt/excerpt.h"
#include "otf2/source.h"

typedef enum {
    OG_NEEDS_SURVEY, /* the span lies elsewhere than was guessed */
    OG_NEEDS_SECOND_PASS,
    OG_EXCERPT_SERVES,
    OG_NEEDS_WHOLE_TRACE,
} og_excerpt_verdict;

bool og_is_worth_excerpt(const og_focus *focus, const og_source *sources, size_t count);
/* The first pass. False if the whole trace is needed. */
bool og_survey_trace(og_excerpt *excerpt, const og_source *sources, size_t count);
/* After the second pass. `model` is NULL unless it is finished. If the excerpt serves, the model
 * and the diagnosis get what is known of the rest of the run. */
og_excerpt_verdict og_judge_excerpt(og_excerpt *excerpt, og_model *model, og_diagnosis *diagnosis);
