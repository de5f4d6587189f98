#include "import/events/libc_calls.h"

#include "base/text.h"
#include "journal/record_format.h"

og_site_kind og_kind_of_call(const og_archive *archive, const og_region *region)
{
    static const char *const recorded[] = {OG_RECORD_CALL_KINDS};
    /* What Score-P and EZTrace wrap. */
    static const struct {
        const char *name;
        og_site_kind kind;
    } functions[] = {
        {"pthread_join", OG_SITE_THREAD_JOIN},
        {"pthread_mutex_lock", OG_SITE_MUTEX},
        {"pthread_mutex_timedlock", OG_SITE_MUTEX},
        {"pthread_rwlock_rdlock", OG_SITE_READ_LOCK},
        {"pthread_rwlock_wrlock", OG_SITE_MUTEX},
        {"pthread_spin_lock", OG_SITE_MUTEX},
        {"pthread_cond_wait", OG_SITE_CONDITION_WAIT},
        {"pthread_cond_timedwait", OG_SITE_CONDITION_WAIT},
        {"pthread_cond_signal", OG_SITE_CONDITION_SIGNAL},
        {"pthread_cond_broadcast", OG_SITE_CONDITION_SIGNAL},
        {"pthread_barrier_wait", OG_SITE_THREAD_BARRIER},
        {"sem_wait", OG_SITE_SEMAPHORE_WAIT},
    };
    const char *name = og_defined_string(archive->definitions, region->name);
    for (size_t i = 0; i < OG_COUNT(recorded) && archive->traits.is_recorded; i++)
        if (og_starts_with(name, recorded[i]) && name[strlen(recorded[i])] == ':')
            return (og_site_kind)(OG_SITE_THREAD_CREATE + i);
    for (size_t i = 0; i < OG_COUNT(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].kind;
    return 0;
}
