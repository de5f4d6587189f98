#include "record/processes/origin.h"

#include "journal/layout.h"
#include "record/core/kernel_times.h"
#include "record/core/modules.h"
#include "record/core/notices.h"

#include <errno.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum {
    MAX_BRIEF_NS = 50000000
};

static og_origin origin;
static og_origin loaded; /* the same figures, for this image alone */
static char command[NAME_MAX + 1];
static uint64_t own_pid;
static bool is_backdated;

static og_origin origin_at_present(uint64_t parent)
{
    og_thread_times times;
    og_read_thread_times(0, &times);
    return (og_origin){og_now(), parent, times.cpu, .preempted_ns = times.preempted};
}

/* Since its fork, a new process has run or waited for a core, and has hardly slept. */
static og_origin origin_at_fork(const og_origin *now)
{
    return (og_origin){now->start_time - now->cpu_ns - now->preempted_ns, .parent = now->parent};
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* For a script, the file that exec was given is not the one that runs. */
static const char *name_of_script(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    struct stat given;
    struct stat running;
    if (!path || stat(path, &given) != 0 || stat("/proc/self/exe", &running) != 0 ||
        (given.st_dev == running.st_dev && given.st_ino == running.st_ino))
        return NULL;
    return base_name(path);
}

/* After "#!/usr/bin/env python3", the interpreter goes by the script's name. */
static void name_command(const char *folder, bool inherits_name)
{
    const char *script = name_of_script();
    const char *name = script ? script : program_invocation_short_name;
    size_t length = strlen(name);
    if (inherits_name && strrchr(base_name(folder), '-')) {
        name = base_name(folder);
        length = (size_t)(strrchr(name, '-') - name);
    }
    (void)snprintf(command, sizeof command, "%.*s", (int)length, name);
    origin.keeps_name = script && strcmp(program_invocation_short_name, "env") == 0;
}

const char *og_find_origin(bool is_followed)
{
    own_pid = (uint64_t)getpid();
    origin = loaded = origin_at_present((uint64_t)getppid());
    og_notice last = {.text = ""};
    if (!og_is_preloaded()) {
        origin = (og_origin){og_find_start_time(), .parent = origin.parent};
    } else if (is_followed && og_find_last_notice(&last) && last.kind == OG_NOTICE_EXEC) {
        const uint64_t *told = last.numbers;
        is_backdated = told[0];
        if (is_backdated)
            origin = (og_origin){told[0], .cpu_ns = told[2], .preempted_ns = told[3]};
        origin.parent = told[1];
    } else {
        /* The parent may be gone already. */
        if (last.kind == OG_NOTICE_RUNS && last.pid != own_pid)
            origin.parent = loaded.parent = last.pid;
        last = (og_notice){.text = ""};
        /* The command itself starts when it has been loaded. */
        is_backdated = is_followed && origin.parent != og_pid_of_record();
        if (is_backdated)
            origin = origin_at_fork(&loaded);
    }
    name_command(last.text, last.numbers[4]);
    return last.text;
}

void og_note_origin_of_fork(void)
{
    /* The parent may be gone already, as that of a daemon is. */
    loaded = origin_at_present(own_pid);
    origin = origin_at_fork(&loaded);
    own_pid = (uint64_t)getpid();
    is_backdated = true;
}

const og_origin *og_own_origin(void)
{
    return &origin;
}

const char *og_command_name(void)
{
    return command;
}

bool og_has_just_started(void)
{
    const uint64_t age = og_now() - loaded.start_time;
    return age < MAX_BRIEF_NS ||
           age < MAX_BRIEF_NS + origin_at_present(0).preempted_ns - loaded.preempted_ns;
}

static void announce(const og_origin *next, const char *folder)
{
    og_send(&(og_notice){OG_NOTICE_EXEC, .text = folder,
                         .numbers = {next->start_time, next->parent, next->cpu_ns,
                                     next->preempted_ns, next->keeps_name}});
}

void og_hand_over(const char *folder)
{
    og_origin next = origin;
    if (!is_backdated)
        next.start_time = 0;
    announce(&next, folder);
}

void og_announce_successor(uint64_t end_time)
{
    og_origin next = origin_at_present(origin.parent);
    next.start_time = end_time;
    announce(&next, "");
}

void og_announce_vforked_successor(void)
{
    const og_origin now = origin_at_present((uint64_t)getppid());
    const og_origin next = origin_at_fork(&now);
    announce(&next, "");
}
