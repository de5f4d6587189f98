/* The calls that start a process. */
#include "record/core/lifetime.h"
#include "record/core/notices.h"
#include "record/processes/children.h"
#include "record/processes/libc.h"
#include "record/processes/pipes.h"
#include "record/processes/reap.h"

#include <errno.h>
#include <pty.h>
#include <spawn.h>

enum {
    MAX_POPEN_DESCRIPTOR = 4096
};

/* The children of popen, by the descriptors of their streams. */
static struct {
    uint64_t child, time;
} opened[MAX_POPEN_DESCRIPTOR];

static pid_t end_fork(const og_spawning *spawning, pid_t result)
{
    if (result == 0)
        og_end_busy();
    else
        og_end_spawning(spawning, result > 0 ? (uint64_t)result : 0);
    return result;
}

OG_TYPED_WRAPPER(pid_t, fork, void)
{
    const og_spawning spawning = og_begin_spawning(&OG_LIBC_CALL(fork, OG_SITE_SPAWN));
    return end_fork(&spawning, OG_NEXT(fork)());
}

OG_TYPED_WRAPPER(pid_t, forkpty, int *master, char *name, const struct termios *settings,
                 const struct winsize *size)
{
    const og_spawning spawning = og_begin_spawning(&OG_LIBC_CALL(forkpty, OG_SITE_SPAWN));
    return end_fork(&spawning, OG_NEXT(forkpty)(master, name, settings, size));
}

/* It runs no handlers of pthread_atfork. */
OG_TYPED_WRAPPER(pid_t, _Fork, void)
{
    const og_spawning spawning = og_begin_spawning(&OG_LIBC_CALL(_Fork, OG_SITE_SPAWN));
    og_announce_fork();
    const pid_t result = OG_NEXT(_Fork)();
    if (result == 0)
        og_start_child();
    return end_fork(&spawning, result);
}

/* Only the child returns, unless the call fails. The parent exits without a destructor. */
OG_TYPED_WRAPPER(int, daemon, int keeps_folder, int keeps_streams)
{
    og_spawn_unknown_child(&OG_LIBC_CALL(daemon, OG_SITE_SPAWN));
    og_note_exit();
    const int result = OG_NEXT(daemon)(keeps_folder, keeps_streams);
    og_note_ending(OG_NO_ENDING);
    return result;
}

#if defined(__x86_64__)
/* The child of a vfork runs on its parent's stack, and overwrites the frame of any wrapper in C. So
 * what the parent needs afterwards is kept here. The child shares it, and stays busy. */
static OG_THREAD_LOCAL struct {
    const void *return_address;
    og_spawning spawning;
} vforking;

OG_REAL_FUNCTION(vfork);

/* These come back in two registers. */
typedef struct {
    void *real;
    uintptr_t is_recorded;
} vfork_start;

typedef struct {
    intptr_t result;
    const void *return_address;
} vfork_end;

static __attribute__((used)) vfork_start begin_vfork(const void *caller) __asm__("og_begin_vfork");
static __attribute__((used)) vfork_end end_vfork(pid_t result) __asm__("og_end_vfork");

static vfork_start begin_vfork(const void *caller)
{
    const vfork_start start = {og_address_of(&real_vfork), !og_busy_depth};
    if (start.is_recorded) {
        vforking.spawning = og_begin_spawning(
            &(og_call_site){OG_SITE_SPAWN, .entry_point = "vfork", .return_address = caller});
        vforking.return_address = caller;
    }
    return start;
}

static vfork_end end_vfork(pid_t result)
{
    const vfork_end end = {result, vforking.return_address};
    /* ThreadSanitizer makes a fork of it. */
    if (result != 0 || og_owns_journal()) {
        const og_spawning spawning = vforking.spawning;
        end_fork(&spawning, result);
    }
    return end;
}

/* The child leaves by a jump, so that the parent's shadow stack stays whole. */
__asm__(".pushsection .text\n"
        ".globl vfork\n"
        ".type vfork, @function\n"
        "vfork:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    mov (%rsp), %rdi\n"
        "    sub $8, %rsp\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    call og_begin_vfork\n"
        "    test %rdx, %rdx\n"
        "    jz 2f\n"
        "    .cfi_remember_state\n"
        "    .cfi_undefined rip\n"
        "    call *%rax\n"
        "    mov %eax, %edi\n"
        "    call og_end_vfork\n"
        "    add $16, %rsp\n"
        "    test %eax, %eax\n"
        "    jz 1f\n"
        "    push %rdx\n"
        "    ret\n"
        "1:  jmp *%rdx\n"
        "    .cfi_restore_state\n"
        "2:  add $8, %rsp\n"
        "    .cfi_adjust_cfa_offset -8\n"
        "    jmp *%rax\n"
        "    .cfi_endproc\n"
        ".size vfork, . - vfork\n"
        ".popsection");
#endif

typedef char *const words[];

#define SPAWN_PARAMETERS                                                                           \
    pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,                       \
        const posix_spawnattr_t *attributes, words argv, words envp
#define SPAWN(name, real)                                                                          \
    return spawn(real, &OG_LIBC_CALL(name, OG_SITE_SPAWN), pid, path, actions, attributes, argv,   \
                 envp)

static int spawn(int (*real)(SPAWN_PARAMETERS), const og_call_site *call, SPAWN_PARAMETERS)
{
    pid_t own = 0;
    pid_t *child = pid ? pid : &own;
    const og_spawning spawning = og_begin_spawning(call);
    const int error = real(child, path, actions, attributes, argv, envp);
    if (!error)
        og_announce_program(path, envp, (uint64_t)*child, spawning.time);
    og_end_spawning(&spawning, error ? 0 : (uint64_t)*child);
    return error;
}

#ifdef __x86_64__
/* A program that was built for a glibc before 2.15 gets a version that also runs scripts without
 * "#!". */
#define WRAP_SPAWN(name)                                                                           \
    OG_REAL_FUNCTION(name);                                                                        \
    OG_EXPORTED int og_new_##name(SPAWN_PARAMETERS);                                               \
    OG_EXPORTED int og_old_##name(SPAWN_PARAMETERS);                                               \
    __asm__(".symver og_new_" #name ", " #name "@@GLIBC_2.15");                                    \
    __asm__(".symver og_old_" #name ", " #name "@GLIBC_2.2.5");                                    \
    int og_new_##name(SPAWN_PARAMETERS)                                                            \
    {                                                                                              \
        SPAWN(name, og_address_of(&real_##name));                                                  \
    }                                                                                              \
    int og_old_##name(SPAWN_PARAMETERS)                                                            \
    {                                                                                              \
        static og_real_function old = {#name, NULL};                                               \
        SPAWN(name, og_address_of(og_old_version(&old)));                                          \
    }
#else
#define WRAP_SPAWN(name)                                                                           \
    OG_TYPED_WRAPPER(int, name, SPAWN_PARAMETERS)                                                  \
    {                                                                                              \
        SPAWN(name, OG_NEXT(name));                                                                \
    }
#endif

WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)

static uint64_t start_shell(const og_call_site *call)
{
    if (!og_leads_to_mailbox(environ))
        og_announce_program("/bin/sh", environ, 0, og_now());
    return og_spawn_unknown_child(call);
}

static int end_shell(og_child_wait *wait, int status, uint64_t start_time)
{
    if (status != -1)
        og_report_reaping(0, status, start_time);
    og_end_child_wait(wait, status != -1 ? wait->child : 0);
    return status;
}

OG_TYPED_WRAPPER(int, system, const char *command)
{
    const uint64_t start_time = og_now();
    og_child_wait wait = {OG_LIBC_CALL(system, OG_SITE_CHILD_WAIT),
                          .child = start_shell(&OG_LIBC_CALL(system, OG_SITE_SPAWN))};
    og_begin_child_wait(&wait);
    return end_shell(&wait, OG_NEXT(system)(command), start_time);
}

OG_TYPED_WRAPPER(FILE *, popen, const char *command, const char *mode)
{
    const uint64_t start_time = og_now();
    const uint64_t child = start_shell(&OG_LIBC_CALL(popen, OG_SITE_SPAWN));
    FILE *stream = og_note_stream(OG_NEXT(popen)(command, mode));
    if (stream && fileno(stream) < MAX_POPEN_DESCRIPTOR) {
        opened[fileno(stream)].child = child;
        opened[fileno(stream)].time = start_time;
    }
    if (stream && og_follows_children())
        og_may_have_children = true;
    return stream;
}

OG_TYPED_WRAPPER(int, pclose, FILE *stream)
{
    const int file = stream->_fileno;
    if (file < 0 || file >= MAX_POPEN_DESCRIPTOR || !opened[file].child)
        return OG_NEXT(pclose)(stream);
    const uint64_t start_time = opened[file].time;
    og_child_wait wait = {OG_LIBC_CALL(pclose, OG_SITE_CHILD_WAIT), .child = opened[file].child};
    opened[file].child = 0;
    og_begin_child_wait(&wait);
    return end_shell(&wait, OG_NEXT(pclose)(stream), start_time);
}
