#include "record/core/mappings.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 2 * PATH_MAX
};

/* Takes "FIRST-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static og_mapping parse(char *line)
{
    og_mapping mapping;
    mapping.first = strtoull(line, &line, 16);
    mapping.end = strtoull(line + 1, &line, 16);
    mapping.rights = line + 1;
    mapping.offset = strtoull(line + strlen(" rwxp"), &line, 16);
    mapping.device = strtoull(line, &line, 16) << 32;
    mapping.device |= strtoull(line + 1, &line, 16);
    mapping.inode = strtoull(line, &line, 10);
    mapping.path = line + strspn(line, " ");
    return mapping;
}

void og_visit_mappings(bool (*visit)(const og_mapping *mapping, void *data), void *data)
{
    /* /proc/self has no mappings once the main thread has ended. */
    const int file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char text[READ_BYTES + 1];
    size_t kept = 0;
    bool wants_more = true;
    ssize_t count = 0;
    for (off_t at = 0; wants_more && (count = pread(file, text + kept, READ_BYTES - kept, at)) > 0;
         at += count) {
        text[kept + (size_t)count] = '\0';
        char *line = text;
        for (char *end = NULL; wants_more && (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            const og_mapping mapping = parse(line);
            wants_more = visit(&mapping, data);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    close(file);
}
