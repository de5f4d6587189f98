#include "record/core/room.h"

#include "base/varint.h"
#include "journal/environment.h"
#include "journal/layout.h"
#include "record/core/folder.h"
#include "record/core/letters.h"

#include <errno.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/quota.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>

enum {
    /* Folders and small files take a block each: those of the journal, and of its archive. */
    EMPTY_JOURNAL_BYTES = 24 * 1024,
    EMPTY_ARCHIVE_BYTES = 24 * 1024,
    /* A process keeps a millionth of the run's room out of the account. So on a large file system,
     * few of a job's ranks ever need its lock. */
    UNACCOUNTED_SHARE = 1 << 20,
    ADVANCE_SHARE = 16,
    SPARE_SHARE = 4,
    MAX_LOCK_TRIES = 200,
    LOCK_PAUSE_US = 1000,
    QUOTA_BLOCK_BYTES = 1024
};

static pthread_mutex_t lock;
static uint64_t max_size;
static uint64_t half; /* of what was free */
static uint64_t taken, written;
static uint64_t granted; /* by the run's account */

static uint64_t left_of_quota(const char *device, int type, unsigned id)
{
    struct dqblk quota = {0};
    if (quotactl((int)QCMD((unsigned)Q_GETQUOTA, type), device, (int)id, (caddr_t)&quota) != 0)
        return UINT64_MAX;
    const uint64_t blocks = quota.dqb_bsoftlimit ? quota.dqb_bsoftlimit : quota.dqb_bhardlimit;
    return blocks ? og_excess(blocks * QUOTA_BLOCK_BYTES, quota.dqb_curspace) : UINT64_MAX;
}

/* A project's quota shows in statvfs. */
static uint64_t free_bytes(void)
{
    struct statvfs disk;
    struct stat status;
    if (statvfs(og_own_folder(), &disk) != 0 || !disk.f_blocks ||
        stat(og_own_folder(), &status) != 0)
        return UINT64_MAX;
    char device[64];
    (void)snprintf(device, sizeof device, "/dev/block/%u:%u", major(status.st_dev),
                   minor(status.st_dev));
    const uint64_t of_user = left_of_quota(device, USRQUOTA, status.st_uid);
    const uint64_t of_group = left_of_quota(device, GRPQUOTA, status.st_gid);
    return OG_MIN((uint64_t)disk.f_bavail * disk.f_frsize, OG_MIN(of_user, of_group));
}

/* The account is the sum of what all processes have been granted. Returns what this one gets: at
 * least `least`, or nothing. A process that is stopped while it has the lock holds nobody up. */
static uint64_t draw_on_account(uint64_t least, uint64_t most)
{
    bool is_new = false;
    uint64_t sum = 0;
    const int account =
        og_may_grow_to(sizeof sum) ? og_open_shared_file(OG_JOURNAL_ROOM_FILE, &is_new) : -1;
    if (account < 0)
        return granted + most <= half ? most : 0;
    for (int tried = 0;
         tried < MAX_LOCK_TRIES && flock(account, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tried++)
        usleep(LOCK_PAUSE_US);
    if (pread(account, &sum, sizeof sum, 0) != sizeof sum)
        sum = 0;
    uint64_t drawn = OG_MIN(most, og_excess(half, sum));
    sum += drawn;
    if (drawn < least || pwrite(account, &sum, sizeof sum, 0) != sizeof sum)
        drawn = 0;
    /* A child that another thread forks meanwhile would keep the lock. */
    flock(account, LOCK_UN);
    close(account);
    return drawn;
}

static bool has_room(uint64_t total)
{
    if (max_size)
        return total <= max_size;
    if (og_excess(free_bytes(), total - written) < half)
        return false;
    if (total > granted)
        granted += draw_on_account(total - granted, total - granted + total / ADVANCE_SHARE);
    return total <= granted;
}

bool og_take_room(uint64_t now, uint64_t later)
{
    pthread_mutex_lock(&lock);
    const bool is_there = has_room(taken + now + later);
    if (is_there) {
        taken += now + later;
        written += now;
    }
    pthread_mutex_unlock(&lock);
    return is_there;
}

bool og_open_room(void)
{
    pthread_mutex_init(&lock, NULL);
    const char *limit = og_variable(OG_MAX_SIZE_VARIABLE);
    max_size = og_parse_size(limit);
    if (*limit && !max_size)
        og_tell_warning(OG_MAX_SIZE_VARIABLE " is ignored: it takes a size such as 500M or 2G");
    half = free_bytes() / 2;
    granted = half / UNACCOUNTED_SHARE;
    taken = written = 0;
    return og_take_room(EMPTY_JOURNAL_BYTES, EMPTY_ARCHIVE_BYTES);
}

bool og_may_spare_room(uint64_t bytes)
{
    return bytes <= (max_size ? max_size : half) / SPARE_SHARE;
}

bool og_take_shared_room(uint64_t bytes, bool is_first)
{
    return (!is_first && !max_size) || og_take_room(bytes, 0);
}

uint64_t og_room_taken(void)
{
    return __atomic_load_n(&taken, __ATOMIC_RELAXED);
}

uint64_t og_room_written(void)
{
    return __atomic_load_n(&written, __ATOMIC_RELAXED);
}

uint64_t og_max_size(void)
{
    return max_size;
}
