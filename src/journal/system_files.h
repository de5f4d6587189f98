/* Tells the files of the system and of compilers from the user's own. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool og_has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes;
}

static inline bool og_has_any_file_name(const char *path, const char *const *prefixes)
{
    const char *slash = strrchr(path, '/');
    return og_has_any_prefix(slash ? slash + 1 : path, prefixes);
}

static inline bool og_is_openmp_library(const char *path)
{
    static const char *const names[] = {"libgomp.", "libgomp-", "libomp.",
                                        "libomp-",  "libiomp5", NULL};
    return og_has_any_file_name(path, names);
}

/* Whether a module is libc, or the runtime of a language or of OpenMP, wherever it is installed. */
static inline bool og_is_runtime_library(const char *path)
{
    static const char *const names[] = {
        "libm.so",       "libm-2.",  "libmvec",  "libc.so",      "libc-2.", "libpthread.so",
        "libpthread-2.", "ld-linux", "ld-2.",    "libstdc++",    "libc++",  "libgcc_s",
        "libgfortran",   "libasan.", "libtsan.", "libclang_rt.", NULL};
    return og_is_openmp_library(path) || og_has_any_file_name(path, names);
}

/* For sources and modules. A compiler from conda, Spack or a module system may lie under any
 * prefix, so it is known by the folders that it has below that. */
static inline bool og_is_system_file(const char *path)
{
    static const char *const folders[] = {"/usr/include/", "/usr/local/include/",
                                          "/usr/lib/",     "/usr/lib64/",
                                          "/usr/libexec/", "/usr/bin/",
                                          "/usr/sbin/",    "/lib/",
                                          "/lib64/",       "/bin/",
                                          "/sbin/",        "/opt/rh/",
                                          "/rustc/",       NULL};
    static const char *const parts[] = {
        "/include/c++/", "/lib/gcc/",     "/lib64/gcc/",      "/libexec/gcc/",  "/lib/clang/",
        "/lib64/clang/", "/sysroot/usr/", "-conda-linux-gnu", "/libstdc++-v3/", NULL};
    for (const char *const *part = parts; *part; part++)
        if (strstr(path, *part))
            return true;
    return og_has_any_prefix(path, folders) || og_is_runtime_library(path);
}

/* Whether a source file is known, and is the user's own. `path` may be NULL. */
static inline bool og_is_own_source(const char *path)
{
    return path && *path && !og_is_system_file(path);
}
