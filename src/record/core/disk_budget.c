#include "record/core/disk_budget.h"

#include "base/containers/varint.h"
#include "journal/environment.h"
#include "journal/layout.h"
#include "record/core/folder.h"
#include "record/core/notices.h"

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
    FILES_OF_PROCESS = 10,
    BLOCK_BYTES = 4096,
    NOTABLE_SHARE = 1024,
    ACCOUNT_SECONDS = 24 * 3600, /* after that, an account that no journal uses is reset */
    /* A process may use a millionth of the run's budget without touching the shared account. So on
     * a large file system, few of a job's ranks ever need the account's lock. */
    UNACCOUNTED_SHARE = 1 << 20,
    ADVANCE_SHARE = 16,
    SPARE_SHARE = 4,
    MAX_LOCK_TRIES = 200,
    LOCK_PAUSE_US = 1000,
    QUOTA_BLOCK_BYTES = 1024
};

static pthread_mutex_t lock;
static uint64_t max_size;
static uint64_t budget;          /* half of the space that was free */
static uint64_t bytes_per_inode; /* free bytes per free inode */
static uint64_t reserved, written;
static uint64_t granted; /* by the run's account */

typedef struct {
    uint64_t bytes, files;
} space;

static uint64_t left_of(uint64_t soft_limit, uint64_t hard_limit, uint64_t used)
{
    return soft_limit || hard_limit ? og_saturating_sub(soft_limit ? soft_limit : hard_limit, used)
                                    : UINT64_MAX;
}

static void heed_quota(space *left, const char *device, int type, unsigned id)
{
    struct dqblk quota = {0};
    if (quotactl((int)QCMD((unsigned)Q_GETQUOTA, type), device, (int)id, (caddr_t)&quota) != 0)
        return;
    const uint64_t bytes = left_of(quota.dqb_bsoftlimit * QUOTA_BLOCK_BYTES,
                                   quota.dqb_bhardlimit * QUOTA_BLOCK_BYTES, quota.dqb_curspace);
    const uint64_t files = left_of(quota.dqb_isoftlimit, quota.dqb_ihardlimit, quota.dqb_curinodes);
    *left = (space){OG_MIN(left->bytes, bytes), OG_MIN(left->files, files)};
}

/* A project's quota shows in statvfs. */
static space free_space(void)
{
    space left = {UINT64_MAX, UINT64_MAX};
    struct statvfs disk;
    struct stat status;
    if (statvfs(og_own_folder(), &disk) != 0 || !disk.f_blocks ||
        stat(og_own_folder(), &status) != 0)
        return left;
    left.bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (disk.f_files)
        left.files = disk.f_favail;
    char device[64];
    (void)snprintf(device, sizeof device, "/dev/block/%u:%u", major(status.st_dev),
                   minor(status.st_dev));
    heed_quota(&left, device, USRQUOTA, status.st_uid);
    heed_quota(&left, device, GRPQUOTA, status.st_gid);
    return left;
}

static bool is_stale(int account)
{
    struct stat status;
    return fstat(account, &status) == 0 && status.st_nlink <= 2 &&
           granted <= budget / UNACCOUNTED_SHARE && time(NULL) - status.st_mtime > ACCOUNT_SECONDS;
}

/* The account is a shared file with the sum of what all processes have been granted. Returns the
 * bytes granted now: at least `least`, or 0. The wait for the lock times out, so that a stopped
 * process cannot block the others. */
static uint64_t draw_on_account(uint64_t least, uint64_t most)
{
    bool is_new = false;
    uint64_t sum = 0;
    const int account =
        og_may_grow_to(sizeof sum) ? og_open_shared_file(OG_JOURNAL_ROOM_FILE, &is_new) : -1;
    if (account < 0)
        return granted + most <= budget ? most : 0;
    for (int tried = 0;
         tried < MAX_LOCK_TRIES && flock(account, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tried++)
        usleep(LOCK_PAUSE_US);
    if (pread(account, &sum, sizeof sum, 0) != sizeof sum || is_stale(account))
        sum = 0;
    uint64_t drawn = OG_MIN(most, og_saturating_sub(budget, sum));
    sum += drawn;
    if (drawn < least || pwrite(account, &sum, sizeof sum, 0) != sizeof sum)
        drawn = 0;
    /* A child that another thread forks meanwhile would keep the lock. */
    flock(account, LOCK_UN);
    close(account);
    return drawn;
}

static bool has_space(uint64_t total)
{
    if (max_size)
        return total <= max_size;
    if (og_saturating_sub(free_space().bytes, total - written) < budget)
        return false;
    if (total > granted)
        granted += draw_on_account(total - granted, total - granted + total / ADVANCE_SHARE);
    return total <= granted;
}

bool og_reserve_bytes(uint64_t now, uint64_t later)
{
    pthread_mutex_lock(&lock);
    const bool is_there = has_space(reserved + now + later);
    if (is_there) {
        reserved += now + later;
        written += now;
    }
    pthread_mutex_unlock(&lock);
    return is_there;
}

/* The caller has reserved one block for each file already. */
bool og_reserve_files(unsigned count)
{
    return max_size || og_reserve_bytes(0, count * og_saturating_sub(bytes_per_inode, BLOCK_BYTES));
}

bool og_open_budget(void)
{
    pthread_mutex_init(&lock, NULL);
    const char *limit = og_variable(OG_MAX_SIZE_VARIABLE);
    max_size = og_parse_size(limit);
    if (*limit && !max_size)
        og_tell_user(OG_NOTICE_WARNS,
                     OG_MAX_SIZE_VARIABLE " is ignored: it takes a size such as 500M or 2G");
    const space left = free_space();
    budget = left.bytes / 2;
    bytes_per_inode = left.bytes / OG_MAX(left.files, 1);
    granted = budget / UNACCOUNTED_SHARE;
    reserved = written = 0;
    return og_reserve_bytes(EMPTY_JOURNAL_BYTES, EMPTY_ARCHIVE_BYTES) &&
           og_reserve_files(FILES_OF_PROCESS);
}

void og_leave_account_open(void)
{
    if (!max_size && reserved > budget / NOTABLE_SHARE)
        og_remove_from_journal(OG_JOURNAL_ROOM_FILE);
}

bool og_can_spare_bytes(uint64_t bytes)
{
    return bytes <= (max_size ? max_size : budget) / SPARE_SHARE;
}

bool og_reserve_shared_bytes(uint64_t bytes, bool is_first)
{
    return (!is_first && !max_size) || og_reserve_bytes(bytes, 0);
}

uint64_t og_reserved_bytes(void)
{
    return __atomic_load_n(&reserved, __ATOMIC_RELAXED);
}

uint64_t og_written_bytes(void)
{
    return __atomic_load_n(&written, __ATOMIC_RELAXED);
}

uint64_t og_max_size(void)
{
    return max_size;
}
