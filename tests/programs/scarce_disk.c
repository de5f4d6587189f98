/* Linked into a program with -rdynamic, this shows the recorder a small disk. The sizes are in
 * bytes, from the environment: FREE and FREE_FILES for statvfs, QUOTA for quotactl, and
 * HIDDEN_QUOTA for one that shows only when it is exceeded. With STALL_UNTIL, the second file has
 * to wait until that much is used, or for a second. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/quota.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static atomic_long used;

static long size_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 1L << 40;
}

int statvfs(const char *file, struct statvfs *buf)
{
    (void)file;
    *buf = (struct statvfs){.f_frsize = 1,
                            .f_blocks = 1,
                            .f_bavail = size_in("FREE") - used,
                            .f_files = 1,
                            .f_favail = size_in("FREE_FILES")};
    return 0;
}

int quotactl(int cmd, const char *special, int id, caddr_t addr)
{
    (void)cmd, (void)special, (void)id;
    *(struct dqblk *)addr =
        (struct dqblk){.dqb_bhardlimit = size_in("QUOTA") / 1024, .dqb_curspace = used};
    return 0;
}

int posix_fallocate(int fd, off_t offset, off_t len)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return errno;
    static atomic_int files;
    if (getenv("STALL_UNTIL") && !status.st_size && ++files == 2)
        for (int i = 0; i < 1000 && used < size_in("STALL_UNTIL"); i++)
            usleep(1000);
    if (used + offset + len - status.st_size > size_in("HIDDEN_QUOTA"))
        return EDQUOT;
    used += offset + len - status.st_size;
    return pwrite(fd, "", 1, offset + len - 1) == 1 ? 0 : errno;
}
