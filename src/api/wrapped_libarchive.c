/* libarchive's readers, and the locale that they need. It prints and exits when a small allocation
 * fails, so it is called only with memory to spare. */
#include "api/attempt.h"
#include "api/wrap.h"

#include <archive.h>
#include <errno.h>
#include <locale.h>

static og_release release_reader, release_locale;

WRAP(archive_read_new, struct archive *, void)
{
    if (!og_has_headroom())
        return NULL;
    struct archive *reader = real_archive_read_new();
    if (reader)
        og_acquire(reader, release_reader);
    return reader;
}

WRAP(archive_read_free, int, struct archive *reader)
{
    og_let_go(reader, release_reader);
    return real_archive_read_free(reader);
}

static void release_reader(void *resource)
{
    real_archive_read_free(resource);
}

/* One reader calls another, so a failure is returned and not jumped from. */
static bool may_read(void)
{
    const bool has_headroom = og_has_headroom();
    errno = 0;
    return has_headroom;
}

/* It may report a lack of memory as an unknown format. */
static la_ssize_t checked(la_ssize_t result)
{
    if (result < 0 && errno == ENOMEM)
        og_note_failure(OG_LACK_OF_MEMORY);
    return result;
}

WRAP(archive_read_open, int, struct archive *reader, void *data, archive_open_callback *begin,
     archive_read_callback *next, archive_close_callback *end)
{
    if (!may_read())
        return ARCHIVE_FATAL;
    return (int)checked(real_archive_read_open(reader, data, begin, next, end));
}

WRAP(archive_read_open_fd, int, struct archive *reader, int descriptor, size_t block_bytes)
{
    if (!may_read())
        return ARCHIVE_FATAL;
    return (int)checked(real_archive_read_open_fd(reader, descriptor, block_bytes));
}

WRAP(archive_read_next_header, int, struct archive *reader, struct archive_entry **entry)
{
    if (!may_read())
        return ARCHIVE_FATAL;
    return (int)checked(real_archive_read_next_header(reader, entry));
}

WRAP(archive_read_data, la_ssize_t, struct archive *reader, void *bytes, size_t count)
{
    if (!may_read())
        return ARCHIVE_FATAL;
    return checked(real_archive_read_data(reader, bytes, count));
}

WRAP(newlocale, locale_t, int categories, const char *name, locale_t base)
{
    locale_t locale = real_newlocale(categories, name, base);
    if (locale)
        og_acquire(locale, release_locale);
    return locale;
}

WRAP(freelocale, void, locale_t locale)
{
    og_let_go(locale, release_locale);
    real_freelocale(locale);
}

static void release_locale(void *resource)
{
    real_freelocale(resource);
}
