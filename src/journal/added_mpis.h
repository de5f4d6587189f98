/* Where `record --add-mpi` leaves the description of an MPI, and the recorder looks for it. Such a
 * file has a line for each fact of mpi_abi.inc: its name, a space and its value. */
#pragma once

#include "base/hash.h"
#include "journal/environment.h"

#include <inttypes.h>

enum {
    OG_MAX_MPI_STATUS_BYTES = 256,
    OG_MAX_MPI_VERSION_BYTES = 64 * 1024,
    OG_MAX_MPI_DESCRIPTION_BYTES = 8192
};

/* An MPI is known by the real file name of its library, and the text of MPI_Get_library_version.
 * The library's folder does not count, since a node may have mounted it elsewhere. */
static inline void og_name_added_mpi(char *name, size_t size, const char *library,
                                     const char *version)
{
    uint64_t hash = 0;
    for (; *version; version++)
        hash = og_hash(hash, (uint8_t)*version);
    const char *slash = strrchr(library, '/');
    (void)snprintf(name, size, "%.200s-%016" PRIx64, slash ? slash + 1 : library, hash);
}

/* These two return false if there is no such folder. The site's serves all users. */
static inline bool og_name_site_folder_of_mpis(char *path, size_t size, const char *recorder)
{
    const char *slash = strrchr(recorder, '/');
    return slash && (size_t)snprintf(path, size, "%.*s/otter-graph-mpis", (int)(slash - recorder),
                                     recorder) < size;
}

static inline bool og_name_user_folder_of_mpis(char *path, size_t size)
{
    const char *data = og_variable("XDG_DATA_HOME");
    const char *base = *data == '/' ? data : og_variable("HOME");
    return *base == '/' && (size_t)snprintf(path, size, "%s%s/otter-graph/mpis", base,
                                            *data == '/' ? "" : "/.local/share") < size;
}
