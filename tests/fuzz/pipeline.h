/* What both fuzzers do with the archive that they have written. */
#pragma once

#include "base/memory.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A folder that is removed when the fuzzer ends. */
const char *fuzzing_folder(void);

/* Takes the archive through to stats, diff and the formats, and aborts if it gives neither a DAG
 * nor an error. The input's hash chooses the options. */
void run_pipeline(const char *folder, const uint8_t *input, size_t size);
