/* Bytes pass through three readers. The first is zlib, because libarchive ignores gzip's checksum;
 * zlib passes other data on unchanged. The second undoes any other compression. The third reads the
 * entries. It is separate from the second because it stops at a tar's last block, before the
 * checksum. */
#include "input/packed_file.h"

#include "base/io/files.h"

#include <archive.h>
#include <errno.h>
#include <locale.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BLOCK_BYTES = 1 << 16
};

struct og_packed_file {
    int descriptor;
    gzFile gzip;
    int gzip_error; /* the first */
    struct archive *stream, *entries;
    bool has_entries;
    const char *failure; /* where libarchive's words would mislead */
    locale_t utf8, earlier_locale;
    char gzip_block[BLOCK_BYTES], stream_block[BLOCK_BYTES];
};

static struct archive *new_reader(void)
{
    struct archive *reader = archive_read_new();
    if (!reader)
        og_out_of_memory();
    return reader;
}

/* Without support for a format, libarchive would call a healthy file damaged. */
static void check_support(int status)
{
    if (status == ARCHIVE_FATAL)
        og_out_of_memory();
}

static la_ssize_t read_gzip(struct archive *reader, void *data, const void **block)
{
    (void)reader;
    og_packed_file *file = data;
    *block = file->gzip_block;
    const int got = gzread(file->gzip, file->gzip_block, BLOCK_BYTES);
    /* A cut shows only in the error, which zlib 1.3.2 forgets at the next read. */
    if (file->gzip_error == Z_OK)
        gzerror(file->gzip, &file->gzip_error);
    if (got <= 0 && file->gzip_error != Z_OK)
        return ARCHIVE_FATAL;
    return got;
}

static la_ssize_t read_stream(struct archive *reader, void *data, const void **block)
{
    (void)reader;
    og_packed_file *file = data;
    *block = file->stream_block;
    return archive_read_data(file->stream, file->stream_block, BLOCK_BYTES);
}

/* Returns libarchive's status, which is ARCHIVE_EOF if there is not one byte. */
static int open_stream(og_packed_file *file)
{
    file->stream = new_reader();
    /* Browsers compress a download again. */
    check_support(archive_read_support_filter_gzip(file->stream));
    check_support(archive_read_support_filter_xz(file->stream));
    check_support(archive_read_support_filter_bzip2(file->stream));
    check_support(archive_read_support_filter_zstd(file->stream));
    check_support(archive_read_support_format_raw(file->stream));
    check_support(archive_read_support_format_empty(file->stream));
    struct archive_entry *whole = NULL;
    if (archive_read_open(file->stream, file, NULL, read_gzip, NULL) != ARCHIVE_OK)
        return ARCHIVE_FATAL;
    return archive_read_next_header(file->stream, &whole);
}

static bool open_entries_in_stream(og_packed_file *file)
{
    file->entries = new_reader();
    check_support(archive_read_support_format_tar(file->entries));
    check_support(archive_read_support_format_zip_streamable(file->entries));
    return archive_read_open(file->entries, file, NULL, read_stream, NULL) == ARCHIVE_OK;
}

/* For an uncompressed file that can seek: a tar's entries can then be skipped, and a zip is checked
 * against the directory at its end. */
static bool open_entries_in_file(og_packed_file *file)
{
    archive_read_free(file->stream);
    archive_read_free(file->entries);
    file->stream = NULL;
    file->entries = new_reader();
    check_support(archive_read_support_format_tar(file->entries));
    check_support(archive_read_support_format_zip_seekable(file->entries));
    return lseek(file->descriptor, 0, SEEK_SET) == 0 &&
           archive_read_open_fd(file->entries, file->descriptor, BLOCK_BYTES) == ARCHIVE_OK;
}

/* Returns whether the file is packed, even if it is damaged. */
static bool open_readers(og_packed_file *file)
{
    const bool can_seek = lseek(file->descriptor, 0, SEEK_CUR) == 0;
    file->gzip = gzdopen(dup(file->descriptor), "rb");
    if (!file->gzip)
        return false;
    gzbuffer(file->gzip, BLOCK_BYTES);
    const int status = open_stream(file);
    if (status == ARCHIVE_EOF) {
        file->failure = "it is empty";
        return !can_seek || !gzdirect(file->gzip);
    }
    if (status != ARCHIVE_OK)
        return true;
    file->has_entries = open_entries_in_stream(file);
    if (can_seek && gzdirect(file->gzip) && archive_filter_count(file->stream) == 1) {
        const bool starts_as_packed = file->has_entries;
        file->has_entries = open_entries_in_file(file);
        if (!file->has_entries)
            file->failure = "its end is missing or corrupt";
        return file->has_entries || starts_as_packed;
    }
    if (!file->has_entries && !archive_error_string(file->stream))
        file->failure = "it is no tar or zip file, or its start is corrupt";
    return true;
}

/* libarchive gives names in the locale's encoding, and no name at all if that encoding cannot spell
 * it. */
static void use_utf8(og_packed_file *file)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", ""};
    for (size_t i = 0; i < OG_COUNT(names) && !file->utf8; i++)
        file->utf8 = newlocale(LC_CTYPE_MASK, names[i], NULL);
    file->earlier_locale = uselocale(file->utf8);
}

og_packed_file *og_packed_open(const char *path)
{
    const int descriptor = og_open_file_or_pipe(path);
    if (descriptor < 0)
        return NULL;
    og_packed_file *file = og_alloc(1, sizeof *file);
    file->descriptor = descriptor;
    use_utf8(file);
    errno = 0;
    const bool is_packed = open_readers(file);
    if (!file->has_entries)
        og_check_for_lack_of_memory();
    if (is_packed)
        return file;
    og_packed_close(file);
    return NULL;
}

struct archive *og_packed_entries(const og_packed_file *file)
{
    return file->has_entries ? file->entries : NULL;
}

bool og_packed_read_to_end(og_packed_file *file)
{
    if (!file->stream)
        return true;
    const void *block = NULL;
    la_ssize_t got = 1;
    while (got > 0)
        got = read_stream(NULL, file, &block);
    return got == 0 && file->gzip_error == Z_OK;
}

const char *og_packed_failure(const og_packed_file *file)
{
    const int error = file->gzip_error;
    if (error == Z_MEM_ERROR)
        og_out_of_memory();
    og_check_for_lack_of_memory();
    if (error == Z_BUF_ERROR)
        return "it is cut short";
    if (error == Z_DATA_ERROR)
        return "its gzip data are corrupt";
    if (error != Z_OK)
        return "reading it fails";
    if (file->failure)
        return file->failure;
    struct archive *const readers[] = {file->stream, file->entries};
    for (size_t i = 0; i < OG_COUNT(readers); i++) {
        if (!readers[i] || !archive_error_string(readers[i]))
            continue;
        if (archive_errno(readers[i]) == ENOMEM)
            og_out_of_memory();
        return archive_error_string(readers[i]);
    }
    return "it is cut short or corrupt";
}

void og_packed_close(og_packed_file *file)
{
    archive_read_free(file->entries);
    archive_read_free(file->stream);
    if (file->gzip)
        gzclose(file->gzip);
    close(file->descriptor);
    uselocale(file->earlier_locale);
    if (file->utf8)
        freelocale(file->utf8);
    free(file);
}
