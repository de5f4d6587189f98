#include "record/mpi/abi.h"

#include "journal/added_mpis.h"
#include "record/core/own_memory.h"
#include "record/core/symbols.h"
#include "record/mpi/library.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>

og_mpi_abi og_abi;

#define WORD NUMBER
static const char of_open_mpi[] =
#define NUMBER(name, expression, open_mpi, mpich, standard) #name " " #open_mpi "\n"
#include "journal/mpi_abi.inc"
#undef NUMBER
    ;
static const char of_mpich[] =
#define NUMBER(name, expression, open_mpi, mpich, standard) #name " " #mpich "\n"
#include "journal/mpi_abi.inc"
#undef NUMBER
    ;
static const char of_standard[] =
#define NUMBER(name, expression, open_mpi, mpich, standard) #name " " #standard "\n"
#include "journal/mpi_abi.inc"
#undef NUMBER
    ;
#undef WORD

/* The mpi.h of Open MPI and that of MPICH each name a symbol that the other's library lacks. */
static const char *built_in_description(const char *library)
{
    if (strstr(library, "libmpi_abi."))
        return of_standard;
    if (og_find_mpi_object("ompi_mpi_comm_world"))
        return of_open_mpi;
    return og_find_mpi_object("MPIR_Dup_fn") ? of_mpich : NULL;
}

/* A value is a number, or a symbol with or without "+offset". */
static bool parse_value(const char *text, uintptr_t *value)
{
    *value = 0;
    if (isalpha((unsigned char)*text) || *text == '_') {
        char symbol[NAME_MAX];
        const size_t length = strcspn(text, "+\n");
        (void)snprintf(symbol, sizeof symbol, "%.*s", (int)length, text);
        *value = (uintptr_t)og_find_mpi_object(symbol);
        text += length;
        if (!*value || *text == '\n')
            return *value;
    }
    char *end = NULL;
    *value += strtoull(text, &end, 0);
    return end != text && *end == '\n';
}

static uintptr_t fact(const char *description, const char *name, bool *is_whole)
{
    const size_t length = strlen(name);
    uintptr_t value = 0;
    for (const char *line = description, *end = NULL; (end = strchr(line, '\n')); line = end + 1)
        if (strncmp(line, name, length) == 0 && line[length] == ' ' &&
            parse_value(line + length + 1, &value))
            return value;
    *is_whole = false;
    return 0;
}

static bool is_field(const og_mpi_abi *abi, int offset)
{
    return offset >= 0 && offset % (int)sizeof(int) == 0 && offset < abi->status_bytes;
}

static bool take_description(const char *description)
{
    bool is_whole = true;
    const og_mpi_abi abi = {
#define NUMBER(name, ...) .name = (int)fact(description, #name, &is_whole),
#define WORD(name, ...) .name = fact(description, #name, &is_whole),
#include "journal/mpi_abi.inc"
#undef NUMBER
#undef WORD
    };
    if (!is_whole || (abi.handle_bytes != sizeof(int) && abi.handle_bytes != sizeof(og_handle)) ||
        abi.status_bytes > OG_MAX_MPI_STATUS_BYTES || abi.status_bytes % (int)sizeof(int) ||
        !is_field(&abi, abi.offset_of_source) || !is_field(&abi, abi.offset_of_tag) ||
        !is_field(&abi, abi.offset_of_error))
        return false;
    og_abi = abi;
    return true;
}

static bool take_file(const char *folder, const char *name)
{
    char path[PATH_MAX + NAME_MAX + 2];
    char description[OG_MAX_MPI_DESCRIPTION_BYTES] = "";
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    const bool is_read = pread(file, description, sizeof description - 1, 0) > 0;
    close(file);
    return is_read && take_description(description);
}

/* The standard allows this call before MPI_Init. */
static bool name_mpi(char name[NAME_MAX], const char *library)
{
    int (*const get_version)(char *, int *) =
        (__typeof__(get_version))og_find_mpi_function("PMPI_Get_library_version");
    char path[PATH_MAX];
    char *version = og_own_alloc(OG_MAX_MPI_VERSION_BYTES);
    const bool is_named =
        get_version && version && realpath(library, path) && get_version(version, &(int){0}) == 0;
    if (is_named)
        og_name_added_mpi(name, NAME_MAX, path, version);
    og_own_free(version, OG_MAX_MPI_VERSION_BYTES);
    return is_named;
}

static bool take_added(const char *library)
{
    char name[NAME_MAX];
    char recorder[PATH_MAX];
    char folder[PATH_MAX];
    if (!name_mpi(name, library))
        return false;
    if (og_name_user_folder_of_mpis(folder, sizeof folder) && take_file(folder, name))
        return true;
    return realpath(og_module_at(&og_abi).name, recorder) &&
           og_name_site_folder_of_mpis(folder, sizeof folder, recorder) && take_file(folder, name);
}

/* An added description comes first, since a vendor may have departed from its family. */
bool og_find_abi(void)
{
    const char *library = og_module_defining("PMPI_Init").name;
    if (take_added(library))
        return true;
    const char *description = built_in_description(library);
    return description && take_description(description);
}
