#include "otf2/unpack.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "base/text.h"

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
    struct archive *packed;
    const char *shown, *folder;
    og_diagnosis *diagnosis;
    uint64_t bytes, entries;
    int write_error;
} unpacker;

static bool report_damage(const unpacker *self)
{
    const char *reason = archive_error_string(self->packed);
    if (archive_errno(self->packed) == ENOMEM)
        og_out_of_memory();
    og_diagnose(self->diagnosis, OG_DAMAGED_FILE, "%s cannot be unpacked: %s", self->shown,
                og_text_or(reason, "it is cut short or corrupt"));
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

static bool is_safe(const unpacker *self, struct archive_entry *entry, const char *name)
{
    const mode_t type = archive_entry_filetype(entry);
    const char *fault = NULL;
    if (leads_out(name))
        fault = "leads out of the folder";
    else if (archive_entry_hardlink(entry) || type == AE_IFLNK)
        fault = "is a link";
    else if (type != AE_IFREG && type != AE_IFDIR)
        fault = "is neither a file nor a folder";
    if (fault)
        og_diagnose(self->diagnosis, OG_UNSAFE_ARCHIVE, "%.200s %s", name, fault);
    return !fault;
}

/* Tells a name that cannot be, which is the packed file's fault, from a full disk. */
static bool fail_to_create(unpacker *self, const char *path)
{
    if (errno == EEXIST || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG)
        og_diagnose(self->diagnosis, OG_DAMAGED_FILE, "%s cannot be unpacked: %.200s: %s",
                    self->shown, path + strlen(self->folder) + 1, strerror(errno));
    else
        self->write_error = errno;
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

static bool copy_file(unpacker *self, const char *path)
{
    og_scratch_add(path);
    const int descriptor = open(path, O_CREAT | O_TRUNC | O_WRONLY | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_to_create(self, path);
    og_writer out = og_writer_to(descriptor);
    char block[BLOCK_BYTES];
    la_ssize_t got = 0;
    while (!out.error && (got = archive_read_data(self->packed, block, sizeof block)) > 0 &&
           is_within_limits(self, (uint64_t)got)) {
        self->bytes += (uint64_t)got;
        og_put_bytes(&out, block, (size_t)got);
    }
    self->write_error = og_writer_finish(&out);
    if (close(descriptor) != 0 && !self->write_error)
        self->write_error = errno;
    if (got < 0)
        return report_damage(self);
    return got == 0 && !self->write_error;
}

static bool unpack_next(unpacker *self)
{
    struct archive_entry *entry = NULL;
    const int status = archive_read_next_header(self->packed, &entry);
    if (status == ARCHIVE_EOF)
        return false;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return report_damage(self);
    const char *name = archive_entry_pathname(entry);
    if (!name)
        name = archive_entry_pathname_utf8(entry);
    if (!name)
        return report_damage(self);
    self->entries++;
    if (!is_safe(self, entry, name) || !is_within_limits(self, (uint64_t)archive_entry_size(entry)))
        return false;
    const bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    char *path = og_format("%s/%s%s", self->folder, name, is_folder ? "/" : "");
    const bool is_done = make_folders(self, path) && (is_folder || copy_file(self, path));
    free(path);
    return is_done;
}

int og_unpack(const char *path, const char *folder, og_diagnosis *diagnosis)
{
    unpacker self = {archive_read_new(), og_base_name(path), folder, diagnosis, 0, 0, 0};
    if (!self.packed)
        og_out_of_memory();
    archive_read_support_filter_gzip(self.packed);
    archive_read_support_filter_xz(self.packed);
    archive_read_support_filter_bzip2(self.packed);
    archive_read_support_filter_zstd(self.packed);
    archive_read_support_format_tar(self.packed);
    archive_read_support_format_zip(self.packed);
    bool goes_on = archive_read_open_filename(self.packed, path, BLOCK_BYTES) == ARCHIVE_OK ||
                   report_damage(&self);
    while (goes_on)
        goes_on = unpack_next(&self);
    archive_read_free(self.packed);
    return self.write_error;
}
