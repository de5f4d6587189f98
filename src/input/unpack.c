#include "input/unpack.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "base/limits.h"
#include "base/text.h"
#include "journal/layout.h"
#include "journal/sample_fields.h"
#include "otf2/framing.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 1 << 16
};

typedef struct {
    og_packed_file *file;
    struct archive *packed;
    const char *shown, *folder;
    og_unpacked *result;
    og_diagnosis *diagnosis;
    uint64_t bytes, entries;
    char block[BLOCK_BYTES];
    la_ssize_t got; /* the bytes in the block; 0 at the entry's end, and less on failure */
} unpacker;

static bool report_damage(const unpacker *self)
{
    og_diagnose(self->diagnosis, OG_DAMAGED_FILE, "%s cannot be unpacked: %s", self->shown,
                og_packed_failure(self->file));
    og_add_advice(self->diagnosis, OG_DAMAGED_FILE, "download or pack it again");
    return false;
}

static bool is_within_limits(const unpacker *self, uint64_t more_bytes)
{
    if (self->entries > OG_MAX_UNPACKED_FILES)
        og_diagnose(self->diagnosis, OG_LIMIT_EXCEEDED, "%s holds more than %s files", self->shown,
                    og_grouped(OG_MAX_UNPACKED_FILES).text);
    else if (more_bytes > OG_MAX_UNPACKED_BYTES - self->bytes)
        og_diagnose(self->diagnosis, OG_LIMIT_EXCEEDED, "%s unpacks to more than %llu GiB",
                    self->shown, OG_MAX_UNPACKED_BYTES >> 30);
    else
        return true;
    og_add_advice(self->diagnosis, OG_LIMIT_EXCEEDED, "unpack it yourself, and give the folder");
    return false;
}

static bool leads_out(const char *name)
{
    return name[0] == '/' || strcmp(name, "..") == 0 || og_starts_with(name, "../") ||
           og_ends_with(name, "/..") || strstr(name, "/../");
}

static bool is_in_journal(const char *name)
{
    char *folder = og_format("/%.*s", (int)(og_base_name(name) - name), name);
    const bool is_in = og_ends_with(folder, "/" OG_JOURNAL_FOLDER "/");
    free(folder);
    return is_in;
}

static bool is_named_as_part(const char *name)
{
    const char *file = og_base_name(name);
    uint64_t thread = 0;
    if (og_starts_with(file, "._"))
        return false;
    if (og_ends_with(file, ".otf2") || og_ends_with(file, ".def") || og_ends_with(file, ".evt"))
        return true;
    /* Files in journals are hard links to these, and a tar stores the data under one name only. */
    if (og_starts_with(file, OG_SHARED_FILE_MARK))
        return true;
    return is_in_journal(name) &&
           (strcmp(file, OG_JOURNAL_HEAD_FILE) == 0 || strcmp(file, OG_JOURNAL_SITES_FILE) == 0 ||
            strcmp(file, OG_JOURNAL_EXTENTS_FILE) == 0 || strcmp(file, OG_JOURNAL_ROOM_FILE) == 0 ||
            og_starts_with(file, OG_JOURNAL_CHECKPOINT_FILE) ||
            og_starts_with(file, OG_JOURNAL_SAMPLES_FILE) ||
            og_starts_with(file, OG_JOURNAL_MODULE_FILE) || og_parse_number(file, &thread));
}

/* An impossible name is the packed file's fault. Any other errno, such as a full disk, is a write
 * error. */
static bool fail_to_create(const unpacker *self, const char *path)
{
    if (errno == EEXIST || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG)
        og_diagnose(self->diagnosis, OG_DAMAGED_FILE, "%s cannot be unpacked: %.200s: %s",
                    self->shown, path + strlen(self->folder) + 1, strerror(errno));
    else
        self->result->write_error = errno;
    return false;
}

/* Makes the folders that end at each slash of `path`. */
static bool make_folders(unpacker *self, char *path)
{
    char *slash = path + strlen(self->folder);
    while ((slash = strchr(slash + 1, '/'))) {
        *slash = '\0';
        if (!og_is_folder(path)) {
            self->entries++;
            og_scratch_add(path);
            if (mkdir(path, 0700) != 0)
                return fail_to_create(self, path);
        }
        *slash = '/';
    }
    return true;
}

static void read_block(unpacker *self)
{
    self->got = archive_read_data(self->packed, self->block, sizeof self->block);
}

static bool is_zip(const unpacker *self)
{
    return (archive_format(self->packed) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

/* A zip has a checksum for each entry, which only reading checks. */
static bool skip_data(unpacker *self)
{
    while (self->got > 0 && is_zip(self))
        read_block(self);
    return self->got >= 0 || report_damage(self);
}

/* Prepares for creating a file. A later entry replaces an earlier one of the same name, without
 * changing its hard links. */
static bool make_way(unpacker *self, char *path)
{
    self->entries++;
    if (!make_folders(self, path))
        return false;
    og_scratch_add(path);
    unlink(path);
    return true;
}

static int create_file(const char *path)
{
    return open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
}

static bool copy_data(unpacker *self, char *path)
{
    if (!make_way(self, path))
        return false;
    const int descriptor = create_file(path);
    if (descriptor < 0)
        return fail_to_create(self, path);
    og_writer out = og_writer_to(descriptor);
    while (!out.error && self->got > 0 && is_within_limits(self, (uint64_t)self->got)) {
        self->bytes += (uint64_t)self->got;
        og_put_bytes(&out, self->block, (size_t)self->got);
        read_block(self);
    }
    int error = og_writer_finish(&out);
    if (close(descriptor) != 0 && !error)
        error = errno;
    self->result->write_error = error;
    if (self->got < 0)
        return report_damage(self);
    return self->got == 0 && !error;
}

/* An empty folder of events is reported as a killed job. So a folder whose files were all skipped
 * gets a marker file. */
static void mark_folder_of(unpacker *self, const char *path)
{
    char *mark = og_format("%.*s.left-out", (int)(og_base_name(path) - path), path);
    char *folder = og_parent_path(path);
    if (og_is_folder(folder) && !og_may_exist(mark)) {
        self->entries++;
        og_scratch_add(mark);
        const int descriptor = create_file(mark);
        if (descriptor >= 0)
            close(descriptor);
    }
    OG_FREE(folder, mark);
}

/* Each file is kept or skipped on its own, since its anchor may come later. An anchor may have any
 * name. */
static bool unpack_file(unpacker *self, struct archive_entry *entry, const char *name, char *path)
{
    const uint64_t size = (uint64_t)archive_entry_size(entry);
    if (is_named_as_part(name) && !is_within_limits(self, size))
        return false;
    read_block(self);
    if (is_named_as_part(name) || (self->got > 1 && og_starts_chunk((uint8_t *)self->block)))
        return copy_data(self, path);
    mark_folder_of(self, path);
    return skip_data(self);
}

static bool note_special(const unpacker *self, const char *name, const char *fault)
{
    OG_PUSH(self->result->specials, (og_special_entry){og_copy(name), fault});
    return true;
}

/* A tar stores hard links once, such as the program in the journals of two ranks. The scratch
 * folder has no symbolic links, so the first name cannot lead out of it. */
static bool unpack_second_name(unpacker *self, const char *first, const char *name, char *path)
{
    char *tidy = og_tidy_path(first);
    char *original = og_join_path(self->folder, tidy);
    bool goes_on = true;
    if (leads_out(first) || !og_is_regular(original))
        note_special(self, name, "is a link");
    else if (strcmp(original, path) != 0)
        goes_on = make_way(self, path) && (link(original, path) == 0 || fail_to_create(self, path));
    OG_FREE(original, tidy);
    return goes_on;
}

static bool unpack_entry(unpacker *self, struct archive_entry *entry, const char *name)
{
    const mode_t type = archive_entry_filetype(entry);
    char *path = og_format("%s/%s%s", self->folder, name, type == AE_IFDIR ? "/" : "");
    bool goes_on = false;
    if (archive_entry_hardlink(entry))
        goes_on = unpack_second_name(self, archive_entry_hardlink(entry), name, path);
    else if (type == AE_IFREG)
        goes_on = unpack_file(self, entry, name, path);
    else if (type == AE_IFDIR)
        goes_on = make_folders(self, path);
    else if (type == AE_IFLNK)
        goes_on = note_special(self, name, "is a link");
    else
        goes_on = note_special(self, name, "is neither a file nor a folder");
    free(path);
    return goes_on && is_within_limits(self, 0);
}

/* Skips an entry whose name is unusable, or reports it if it is a file of a trace. */
static bool pass_over(unpacker *self, const char *name)
{
    read_block(self);
    if (name && is_named_as_part(name)) {
        og_diagnose(self->diagnosis, OG_UNSAFE_ARCHIVE, "%.200s leads out of the folder", name);
        return false;
    }
    if (!name && self->got > 1 && og_starts_chunk((uint8_t *)self->block)) {
        og_diagnose(self->diagnosis, OG_DAMAGED_FILE,
                    "%s cannot be unpacked: the name of a trace's file cannot be decoded",
                    self->shown);
        og_add_advice(self->diagnosis, OG_DAMAGED_FILE, "unpack it yourself, and give the folder");
        return false;
    }
    return skip_data(self);
}

static bool unpack_next(unpacker *self)
{
    struct archive_entry *entry = NULL;
    const int status = archive_read_next_header(self->packed, &entry);
    if (status == ARCHIVE_EOF) {
        if (!og_packed_read_to_end(self->file))
            report_damage(self);
        return false;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return report_damage(self);
    const char *name = archive_entry_pathname(entry);
    /* A tar warns of encodings and attributes; a zip, that its two headers of a file differ. */
    if (status == ARCHIVE_WARN && name && is_zip(self))
        return report_damage(self);
    if (!name || leads_out(name))
        return pass_over(self, name);
    char *tidy = og_tidy_path(name);
    const bool goes_on = unpack_entry(self, entry, tidy);
    free(tidy);
    return goes_on;
}

void og_unpack(og_packed_file *file, const char *shown, const char *folder, og_unpacked *result)
{
    unpacker self = {.file = file,
                     .packed = og_packed_entries(file),
                     .shown = shown,
                     .folder = folder,
                     .result = result,
                     .diagnosis = &result->diagnosis};
    bool goes_on = self.packed || report_damage(&self);
    while (goes_on)
        goes_on = unpack_next(&self);
}

void og_unpacked_free(og_unpacked *result)
{
    og_diagnosis_free(&result->diagnosis);
    OG_EACH (special, result->specials)
        free(special->name);
    free(result->specials.items);
}
