/* The unwinder is libgcc's. The recorder links a private copy of it, so the program's exceptions,
 * cancellation and backtrace() go on using their own. The linker's --wrap diverts two calls of that
 * copy to this file.
 *
 * libgcc interprets a frame's unwind table anew at each step. On x86-64 its result is kept for each
 * address, which makes a repeated step a look-up and two loads. */
#include "record/sampling/unwind.h"

#include "record/core/module_map.h"
#include "record/core/own_stack.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

typedef int module_visitor(struct dl_phdr_info *, size_t, void *);

const void *find_fde(const void *address, void *bases) __asm__("__wrap__Unwind_Find_FDE");
const void *real_find_fde(const void *address, void *bases) __asm__("__real__Unwind_Find_FDE");
int iterate_modules(module_visitor *visit, void *data) __asm__("__wrap_dl_iterate_phdr");
int real_iterate_modules(module_visitor *visit, void *data) __asm__("__real_dl_iterate_phdr");

enum {
    MAX_SKIPPED_FRAMES = 32
};

typedef struct {
    const void *first;
    const void **frames;
    size_t count, max, skipped;
} stack_walk;

/* The module in which libgcc is looking for an address. */
static OG_THREAD_LOCAL const og_module *searched;
/* Whether libgcc has come to an address that is no module's code. */
static OG_THREAD_LOCAL bool is_lost;

/* Before gcc 12 and glibc 2.35, libgcc asks the loader for its modules. The loader's lock may be
 * held by a thread that waits for this one or, after a fork, by no thread at all. The short size
 * keeps libgcc from using a cache which relies on that lock. */
int iterate_modules(module_visitor *visit, void *data)
{
    if (!searched)
        return real_iterate_modules(visit, data);
    struct dl_phdr_info only = {.dlpi_addr = searched->base,
                                .dlpi_name = searched->name,
                                .dlpi_phdr = searched->segments,
                                .dlpi_phnum = searched->segments_end - searched->segments};
    return visit(&only, offsetof(struct dl_phdr_info, dlpi_adds), data);
}

static void nowhere(void)
{
}

/* Where it finds no table, libgcc reads the code at the address, to see whether it returns from a
 * signal. That would crash after a frame whose table is wrong, as in hand-written assembly. So such
 * an address gets a harmless table, and ends the walk. */
const void *find_fde(const void *address, void *bases)
{
    const og_module recorder = og_recorder_module();
    const og_module *module = &recorder;
    if (!og_module_has(&recorder, address)) {
        const og_mapped_module *mapped = og_mapped_module_at(address);
        is_lost = !mapped || (uintptr_t)address < mapped->code_first ||
                  (uintptr_t)address >= mapped->code_end;
        if (is_lost)
            address = nowhere;
        else
            module = &mapped->loaded;
    }
    const og_module *interrupted = searched;
    searched = module;
    const void *fde = real_find_fde(address, bases);
#ifdef __x86_64__
    /* Here every frame of a signal has a table. */
    if (!fde) {
        is_lost = true;
        searched = &recorder;
        fde = real_find_fde(nowhere, bases);
    }
#endif
    searched = interrupted;
    return fde;
}

/* False if the walk is over. */
static bool add_frame(stack_walk *walk, const void *address)
{
    if (!walk->count && address != walk->first)
        return ++walk->skipped < MAX_SKIPPED_FRAMES;
    walk->frames[walk->count++] = address;
    return walk->count < walk->max;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *walk)
{
    int is_interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    return address && add_frame(walk, (const void *)(address + (is_interrupted != 0))) && !is_lost
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

#ifdef __x86_64__

/* DWARF's numbers of the registers. */
enum {
    RBP = 6,
    RSP = 7,
    RIP = 16,
    REGISTER_COUNT = 18
};

/* How libgcc says that a register is saved. The values from UNDEFINED up differ by version. */
enum {
    UNCHANGED,
    AT_OFFSET,
    UNDEFINED = 6
};

/* The layout is frozen in libgcc's ABI. */
typedef struct {
    void *cfa, *eh_ptr;
    long cfa_offset, args_size;
    long offsets[REGISTER_COUNT];
    unsigned short cfa_register, return_column;
    char saved[REGISTER_COUNT];
} frame_state;

frame_state *frame_state_for(const void *address, frame_state *state) __asm__("__frame_state_for");

typedef enum {
    UNUSUAL, /* as the frame of a signal, or one that realigns the stack */
    OUTERMOST,
    FROM_RSP,
    FROM_RBP
} step_kind;

enum {
    INDEX_BITS = 13,
    TAG_BITS = 35,
    CFA_BITS = 21,
    RBP_BITS = 6
};

/* How to get from a frame to its caller's. It is one word, so threads and signal handlers share the
 * cache without a lock. The CFA is the caller's stack pointer. */
typedef union {
    uint64_t word;
    struct {
        uint64_t tag : TAG_BITS; /* the bits of the address that its index does not tell */
        uint64_t kind : 2;
        uint64_t cfa_words : CFA_BITS; /* above the register that the kind names */
        uint64_t rbp_words : RBP_BITS; /* below the CFA; 0 if the frame leaves rbp alone */
    };
} step;

static _Atomic uint64_t steps[1 << INDEX_BITS];
static atomic_uint epoch_of_steps;

static bool fits(long bytes, unsigned bits)
{
    return bytes > 0 && bytes % 8 == 0 && bytes / 8 < 1L << bits;
}

static __attribute__((noinline)) step find_step(uintptr_t return_address)
{
    const void *call = (const void *)(return_address - 1);
    frame_state state;
    is_lost = false;
    const bool is_known = frame_state_for(call, &state);
    if (is_lost || (is_known && state.saved[RIP] >= UNDEFINED))
        return (step){.kind = OUTERMOST};
    const bool saves_rbp = is_known && state.saved[RBP] != UNCHANGED;
    if (!is_known || state.saved[RIP] != AT_OFFSET || state.offsets[RIP] != -8 ||
        (state.cfa_register != RSP && state.cfa_register != RBP) ||
        !fits(state.cfa_offset, CFA_BITS) ||
        (saves_rbp && (state.saved[RBP] != AT_OFFSET || !fits(-state.offsets[RBP], RBP_BITS))))
        return (step){.kind = UNUSUAL};
    return (step){.kind = state.cfa_register == RSP ? FROM_RSP : FROM_RBP,
                  .cfa_words = (uint64_t)state.cfa_offset / 8,
                  .rbp_words = saves_rbp ? (uint64_t)-state.offsets[RBP] / 8 : 0};
}

static step step_at(uintptr_t return_address)
{
    const uint64_t tag = return_address >> INDEX_BITS;
    _Atomic uint64_t *slot = &steps[(return_address ^ tag) % (1 << INDEX_BITS)];
    step found = {atomic_load_explicit(slot, memory_order_relaxed)};
    if (found.tag == tag && tag)
        return found;
    found = find_step(return_address);
    found.tag = tag;
    if (found.tag == tag && !is_lost)
        atomic_store_explicit(slot, found.word, memory_order_relaxed);
    return found;
}

static void forget_steps_of_unloaded_code(void)
{
    const unsigned epoch = og_module_epoch;
    if (epoch_of_steps == epoch)
        return;
    for (size_t i = 0; i < 1 << INDEX_BITS; i++)
        atomic_store_explicit(&steps[i], 0, memory_order_relaxed);
    epoch_of_steps = epoch;
}

/* False if the stack has an unusual frame. */
static __attribute__((noinline)) bool walk_by_cache(stack_walk *walk)
{
    forget_steps_of_unloaded_code();
    const uintptr_t *own = __builtin_frame_address(0);
    uintptr_t rbp = own[0];
    for (const uintptr_t *rsp = own + 2; rsp[-1] && add_frame(walk, (const void *)rsp[-1]);) {
        const step next = step_at(rsp[-1]);
        if (next.kind == UNUSUAL || next.kind == OUTERMOST)
            return next.kind == OUTERMOST;
        const uintptr_t *cfa =
            (next.kind == FROM_RSP ? rsp : (const uintptr_t *)rbp) + next.cfa_words;
        if (cfa <= rsp)
            break;
        if (next.rbp_words)
            rbp = *(cfa - next.rbp_words);
        rsp = cfa;
    }
    return true;
}

enum {
    PAGE_BYTES = 4096,
    MAX_SAVED_REGISTERS = 7,
    MAX_ALIGNMENT = 512,
    SEARCHED_WORDS = 48,
    MAX_FRAME_BYTES = 1 << 20
};

/* A frame of a walk that trusts no table. */
typedef struct {
    uintptr_t return_address, rsp, rbp;
    uintptr_t readable_page;
} cursor;

/* The kernel reads the set of signals before it refuses the operation. */
static bool is_readable(cursor *at, uintptr_t address)
{
    const uintptr_t page = address / PAGE_BYTES * PAGE_BYTES;
    if (!page || (page != at->readable_page &&
                  (syscall(SYS_rt_sigprocmask, -1, page, NULL, _NSIG / 8) == 0 || errno != EINVAL)))
        return false;
    at->readable_page = page;
    return true;
}

/* 0 if the address cannot be read. */
static uintptr_t word_at(cursor *at, uintptr_t address)
{
    uintptr_t word = 0;
    if (is_readable(at, address) && is_readable(at, address + sizeof word - 1))
        __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

static bool return_to(cursor *at, uintptr_t cfa)
{
    if (cfa <= at->rsp)
        return false;
    at->rsp = cfa;
    at->return_address = word_at(at, cfa - 8);
    return at->return_address;
}

static step_kind kind_at(uintptr_t return_address)
{
    const step found = step_at(return_address);
    return (step_kind)found.kind;
}

static bool is_signal_frame(cursor *at)
{
    return word_at(at, at->return_address) == 0x0f0000000fc0c748; /* mov $15, %rax; syscall */
}

/* A handler counts as called by the code that it has interrupted. */
static bool skip_signal_frame(cursor *at)
{
    if (kind_at(at->return_address) != UNUSUAL || !is_signal_frame(at))
        return true;
    const uintptr_t saved = at->rsp + offsetof(ucontext_t, uc_mcontext.gregs);
    at->return_address = word_at(at, saved + sizeof(greg_t) * REG_RIP) + 1;
    at->rbp = word_at(at, saved + sizeof(greg_t) * REG_RBP);
    at->rsp = word_at(at, saved + sizeof(greg_t) * REG_RSP);
    return at->rsp;
}

/* gcc copies the return address to just above rbp, and saves the CFA among the registers below. */
static bool leave_realigned_frame(cursor *at)
{
    const uintptr_t rbp = at->rbp;
    const uintptr_t copy = word_at(at, rbp + 8);
    for (uintptr_t i = 1; copy && i <= MAX_SAVED_REGISTERS; i++) {
        const uintptr_t cfa = word_at(at, rbp - 8 * i);
        if (cfa > rbp + 16 && cfa <= rbp + MAX_ALIGNMENT && word_at(at, cfa - 8) == copy) {
            at->rbp = word_at(at, rbp);
            return return_to(at, cfa);
        }
    }
    return false;
}

/* False at the last frame that can be found. */
static bool leave_frame(cursor *at)
{
    const step next = step_at(at->return_address);
    if (next.kind == OUTERMOST)
        return false;
    if (next.kind == UNUSUAL)
        return leave_realigned_frame(at);
    const uintptr_t cfa =
        (next.kind == FROM_RSP ? at->rsp : at->rbp) + 8 * (uintptr_t)next.cfa_words;
    if (next.rbp_words)
        at->rbp = word_at(at, cfa - 8 * (uintptr_t)next.rbp_words);
    return return_to(at, cfa);
}

static size_t walk_from(cursor *at, const void **frames, size_t max)
{
    size_t count = 0;
    do
        frames[count++] = (const void *)at->return_address;
    while (count < max && leave_frame(at) && skip_signal_frame(at));
    return count;
}

static bool lacks_table(uintptr_t return_address)
{
    is_lost = false;
    step_at(return_address);
    return is_lost;
}

/* Where the instruction jumps to, if it is a stub of the PLT; or else 0. */
static uintptr_t target_of_stub(cursor *at, uintptr_t address)
{
    const uintptr_t code = word_at(at, address);
    return (uint16_t)code == 0x25ff ? word_at(at, address + 6 + (uintptr_t)(int32_t)(code >> 16))
                                    : 0;
}

/* Whether the instruction before the address is a call that may lead to code without a table. */
static bool may_call_assembly(cursor *at, const og_mapped_module *module, uintptr_t return_address)
{
    const uintptr_t code = word_at(at, return_address - 8);
    const uintptr_t direct = return_address + (uintptr_t)(int32_t)(code >> 32);
    if ((uint8_t)(code >> 24) == 0xe8 && og_module_has(&module->loaded, (const void *)direct)) {
        const uintptr_t stubbed = target_of_stub(at, direct);
        return lacks_table((stubbed ? stubbed : direct) + 1);
    }
    /* An indirect call is ff /2, and takes 2 to 7 bytes. */
    for (unsigned length = 2; length <= 7; length++)
        if ((code >> 8 * (8 - length) & 0x38ff) == 0x10ff)
            return true;
    return false;
}

/* Looks just above `start` for the return address of a function without a table. It must lie in the
 * same module, follow a fitting call, and lead to the thread's first frame. Returns how many
 * callers there are. */
static size_t search_callers(cursor at, uintptr_t start, const void **frames, size_t max)
{
    const og_mapped_module *module = og_mapped_module_at((const void *)(at.return_address - 1));
    for (uintptr_t i = 1; module && i <= SEARCHED_WORDS; i++) {
        const uintptr_t found = word_at(&at, start + 8 * (i - 1));
        if (found <= module->code_first || found >= module->code_end ||
            !may_call_assembly(&at, module, found))
            continue;
        /* The caller may need rbp, which the function has left alone or pushed. */
        for (uintptr_t below = 0; below < i && below <= MAX_SAVED_REGISTERS; below++) {
            const uintptr_t cfa = start + 8 * i;
            cursor caller = {found, cfa, below ? word_at(&at, cfa - 8 - 8 * below) : at.rbp,
                             at.readable_page};
            const size_t count = walk_from(&caller, frames, max);
            if (!lacks_table(caller.return_address) && kind_at(caller.return_address) == OUTERMOST)
                return count;
        }
    }
    return 0;
}

/* OpenBLAS's kernels, for one, have no tables. Such a function's return address is near the stack
 * pointer or, if it has aligned its stack, near a copy of the old one. */
static size_t find_callers_of_assembly(cursor at, const greg_t *registers, const void **frames,
                                       size_t max)
{
    static const int holders[] = {REG_RSP, REG_RBX, REG_R12, REG_R13, REG_R14, REG_R15, REG_RBP};
    size_t count = 0;
    for (size_t i = 0; !count && i < sizeof holders / sizeof *holders; i++) {
        const uintptr_t start = (uintptr_t)registers[holders[i]];
        if (start - at.rsp < MAX_FRAME_BYTES && start % 8 == 0)
            count = search_callers(at, start, frames, max);
    }
    return count;
}

size_t og_unwind_interrupted(const ucontext_t *context, const void **frames, size_t max)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    const bool was_lost = is_lost;
    cursor at = {(uintptr_t)registers[REG_RIP] + 1, (uintptr_t)registers[REG_RSP],
                 (uintptr_t)registers[REG_RBP], 0};
    forget_steps_of_unloaded_code();
    /* A stub of the PLT counts as its caller. */
    if (kind_at(at.return_address) == UNUSUAL && target_of_stub(&at, at.return_address - 1))
        return_to(&at, at.rsp + 8);
    /* So does a handler that has not yet begun, as when the program's own timer has fired too. */
    cursor handler = at;
    if (!registers[REG_RAX] && (uintptr_t)registers[REG_RDX] == at.rsp + 8 &&
        return_to(&handler, at.rsp + 8) && is_signal_frame(&handler) && skip_signal_frame(&handler))
        at = handler;
    size_t count = walk_from(&at, frames, max);
    if (count == 1 && lacks_table((uintptr_t)*frames))
        count += find_callers_of_assembly(at, registers, frames + 1, max - 1);
    is_lost = was_lost;
    return count;
}

/* The syscall instruction leaves its return address in rcx, and a fault sets the resume flag. */
bool og_may_return_from_kernel(const ucontext_t *context)
{
    const greg_t resume_flag = 1 << 16;
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP] || registers[REG_EFL] & resume_flag;
}

#else

static bool walk_by_cache(stack_walk *walk)
{
    (void)walk;
    return false;
}

size_t og_unwind_interrupted(const ucontext_t *context, const void **frames, size_t max)
{
    (void)context, (void)frames, (void)max;
    return 0;
}

bool og_may_return_from_kernel(const ucontext_t *context)
{
    (void)context;
    return false;
}

#endif

size_t og_unwind(const void *first, const void **frames, size_t max)
{
    const bool was_lost = is_lost; /* of a walk that a signal has interrupted */
    stack_walk walk = {first, frames, .max = max};
    if (!walk_by_cache(&walk)) {
        walk.count = walk.skipped = 0;
        is_lost = false;
        _Unwind_Backtrace(visit_frame, &walk);
    }
    is_lost = was_lost;
    frames[0] = first;
    return walk.count ? walk.count : 1;
}

size_t og_fold_recursion(const void **frames, size_t count)
{
    uint64_t seen[4] = {0}; /* a Bloom filter, which spares most searches */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned bit = (uintptr_t)frames[i] * 0x9E3779B97F4A7C15U >> 56;
        size_t same = seen[bit / 64] >> bit % 64 & 1 ? 0 : kept;
        while (same < kept && frames[same] != frames[i])
            same++;
        seen[bit / 64] |= (uint64_t)1 << bit % 64;
        if (same == kept)
            frames[kept++] = frames[i];
    }
    return kept;
}

static _Unwind_Reason_Code stop_at_once(struct _Unwind_Context *context, void *data)
{
    (void)context, (void)data;
    return _URC_END_OF_STACK;
}

/* libgcc's first walk calls pthread_once, in which a signal handler's walk would hang. */
__attribute__((constructor)) static void prepare(void)
{
    _Unwind_Backtrace(stop_at_once, NULL);
}
