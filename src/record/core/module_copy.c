#include "record/core/module_copy.h"

#include "journal/layout.h"
#include "journal/system_files.h"
#include "record/core/disk_budget.h"
#include "record/core/folder.h"
#include "record/core/notices.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096
};

/* The ELF magic number is written last, so that no reader takes a partial copy for the module. */
static bool copy(int from, int to, const struct stat *status)
{
    off_t done = SELFMAG;
    if (lseek(to, done, SEEK_SET) != done)
        return false;
    while (done < status->st_size)
        if (sendfile(to, from, &done, (size_t)(status->st_size - done)) <= 0)
            return false;
    /* A module without a build id is identified by its time of modification. */
    return pwrite(to, ELFMAG, SELFMAG, 0) == SELFMAG &&
           futimens(to, (const struct timespec[]){status->st_atim, status->st_mtim}) == 0;
}

static void share_copy(int from, const struct stat *status, const char *name)
{
    bool is_new = false;
    const int to = og_open_shared_file(name, &is_new);
    if (to < 0)
        return;
    const bool has_room = og_reserve_shared_bytes((uint64_t)status->st_size + BLOCK_BYTES, is_new);
    if (is_new && has_room && !copy(from, to, status) && ftruncate(to, 0) != 0)
        og_tell_user(OG_NOTICE_WARNS, "cannot remove a half-made copy of the program from %s",
                     og_own_folder());
    close(to);
}

bool og_copy_module(const og_mapped_module *module, uint64_t max_bytes)
{
    if (!*module->path || og_is_system_file(module->path))
        return false;
    char name[NAME_MAX];
    (void)snprintf(name, sizeof name, OG_JOURNAL_MODULE_FILE "%s", module->build_id);
    const int known = og_open_in_journal(name, O_PATH, 0);
    if (known >= 0) {
        close(known);
        return false;
    }
    struct stat status;
    const int from = open(og_file_of_module(module), O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    const bool is_wanted = fstat(from, &status) == 0 && status.st_uid == geteuid() &&
                           (uint64_t)status.st_size <= max_bytes &&
                           og_may_grow_to((uint64_t)status.st_size) &&
                           og_can_spare_bytes((uint64_t)status.st_size);
    if (is_wanted)
        share_copy(from, &status, name);
    close(from);
    return is_wanted;
}
