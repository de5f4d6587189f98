#include "journal/stamp.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "journal/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t hash_file(uint64_t hash, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return og_hash(hash, 0);
    hash = og_hash(og_hash(hash, (uint64_t)status.st_size), (uint64_t)status.st_mtim.tv_sec);
    return og_hash(hash, (uint64_t)status.st_mtim.tv_nsec);
}

/* The account of room changes while other processes run, and so is left out. */
static uint64_t hash_journal(const char *folder)
{
    og_journal journal;
    og_strings names = {0};
    og_id_map modules = {0};
    uint64_t hash = 0;
    og_open_journal(&journal, folder);
    og_list_folder(journal.folder, &names);
    OG_EACH (name, names) {
        char *path = og_join_path(journal.folder, *name);
        if (strcmp(*name, OG_JOURNAL_STAMP_FILE) != 0 && strcmp(*name, OG_JOURNAL_ROOM_FILE) != 0)
            hash = hash_file(hash, path);
        free(path);
    }
    for (size_t i = 1; i < journal.modules.count; i++) {
        const char *module = journal.modules.items[i].path;
        if (!og_id_map_add(&modules, og_hash_text(module, false)))
            continue;
        char *debug_file = og_format("%s.debug", module);
        hash = hash_file(hash_file(hash, module), debug_file);
        free(debug_file);
    }
    og_id_map_free(&modules);
    og_strings_free(&names);
    og_journal_free(&journal);
    return htole64(hash);
}

void og_write_stamp(const char *folder)
{
    const uint64_t hash = hash_journal(folder);
    char *path = og_path_in_journal(folder, OG_JOURNAL_STAMP_FILE);
    unlink(path);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0 && write(file, &hash, sizeof hash) != sizeof hash)
        unlink(path);
    if (file >= 0)
        close(file);
    free(path);
}

bool og_has_valid_stamp(const char *folder)
{
    uint64_t hash = 0;
    char *path = og_path_in_journal(folder, OG_JOURNAL_STAMP_FILE);
    const bool is_there = og_read_start(path, &hash, sizeof hash) == sizeof hash;
    free(path);
    return is_there && hash == hash_journal(folder);
}
