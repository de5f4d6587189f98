/* Extracts the traces from a tar or zip file, and skips its other files. */
#pragma once

#include "diagnostics/diagnosis.h"
#include "input/packed_file.h"

/* A link, a pipe or a device. It is never created, and is a fault only if a trace turns out to need
 * it. */
typedef struct {
    char *name;        /* within the packed file */
    const char *fault; /* such as "is a link" */
} og_special_entry;

/* Starts zeroed. */
typedef struct {
    og_diagnosis diagnosis; /* the first fault of the packed file, at which unpacking has stopped */
    int write_error;        /* an errno */
    OG_ARRAY(og_special_entry) specials;
} og_unpacked;

/* Unpacks into `folder`, which is empty, and notes every path as scratch. Messages call the file
 * `shown`. */
void og_unpack(og_packed_file *file, const char *shown, const char *folder, og_unpacked *result);
void og_unpacked_free(og_unpacked *result);
