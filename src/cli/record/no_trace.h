/* Why a program has left no trace. */
#pragma once

/* A sentence with the cure, if a look at the program's file gives one; else NULL. */
const char *og_explain_no_trace(const char *program);
