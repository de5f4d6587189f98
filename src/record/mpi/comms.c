/* A key is a hash of the parent's key, the members, and the number of earlier communicators with
 * the same parent and members. It is stored as an MPI attribute. */
#include "record/mpi/comms.h"

#include "base/hash.h"
#include "record/mpi/arguments.h"

#include <pthread.h>

enum {
    TALLY_LISTS = 256,
    HANDLE_SLOTS = 4096,
    SLOTS_OF_HANDLE = 4,
    MAX_SESSIONS = 256
};

typedef struct {
    uint64_t key;
    og_comm_kind kind;
    int rank, size;
    /* All members make copies and windows of a communicator in the same order, so these agree. */
    uint64_t copies_due, copies, windows;
    atomic_uint number;
} identity;

/* How many communicators have had a hash of parent and members. */
typedef struct tally {
    uint64_t hash, count;
    struct tally *next;
} tally;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tally *tallies[TALLY_LISTS];
static uint32_t numbered_count;
static atomic_bool has_attributes;
static int comm_attribute, window_attribute;
static identity launch = {.number = OG_NONE}; /* MPI_COMM_WORLD's, even if there is none */
static bool is_initialised;

/* Each of these has its own way to the processes of the launch. */
static og_handle sessions[MAX_SESSIONS];
static size_t session_count;

/* A handle takes one of a few neighbouring slots. If all are taken, it ousts another handle until
 * that one's next successful use. With a single slot each, some of a large job's ranks would lose
 * the communicator that they hang in. */
static _Atomic og_handle valid_handles[HANDLE_SLOTS + SLOTS_OF_HANDLE];

static _Atomic og_handle *slots_of(og_handle handle)
{
    return &valid_handles[og_hash(0, handle) % HANDLE_SLOTS];
}

bool og_is_valid_handle(og_handle handle)
{
    const _Atomic og_handle *slots = slots_of(handle);
    for (size_t i = 0; i < SLOTS_OF_HANDLE && handle; i++)
        if (atomic_load_explicit(&slots[i], memory_order_relaxed) == handle)
            return true;
    return false;
}

void og_note_valid_handle(og_handle handle)
{
    if (og_is_valid_handle(handle))
        return;
    _Atomic og_handle *slots = slots_of(handle);
    for (size_t i = 0; i < SLOTS_OF_HANDLE; i++)
        if (atomic_compare_exchange_strong(&slots[i], &(og_handle){0}, handle))
            return;
    atomic_store_explicit(slots, handle, memory_order_relaxed);
}

static void forget_handle(og_handle handle)
{
    for (size_t i = 0; i < SLOTS_OF_HANDLE; i++)
        atomic_compare_exchange_strong(&slots_of(handle)[i], &(og_handle){handle}, 0);
}

static identity *new_identity(uint64_t key, og_comm_kind kind, int rank, int size)
{
    identity *made = og_mpi_alloc(1, sizeof *made);
    if (made)
        *made = (identity){key, kind, rank, size, .number = OG_NONE};
    return made;
}

static identity *child_of(const identity *parent, uint64_t number)
{
    const og_comm_kind kind = parent->kind == OG_COMM_WORLD ? OG_COMM_INTRA : parent->kind;
    return new_identity(og_hash(parent->key, number), kind, parent->rank, parent->size);
}

/* The attribute's copy callback. The result of MPI_Comm_idup may not be touched until it is
 * complete, but this callback can name it in time. MPI also calls it for internal copies and for
 * MPI_Comm_create_group, in which not all members take part. */
static int copy_identity(og_word comm, int attribute, void *state, void *old, void *copy, int *has)
{
    (void)comm, (void)attribute, (void)state;
    identity *parent = old;
    identity *child = NULL;
    if (parent->copies < parent->copies_due)
        child = child_of(parent, 2 * ++parent->copies);
    *(identity **)copy = child;
    *has = child != NULL;
    return OG_MPI_SUCCESS;
}

static int free_identity(og_word comm, int attribute, void *value, void *state)
{
    (void)attribute, (void)state;
    forget_handle(og_handle_in(comm));
    if (value != &launch)
        free(value);
    return OG_MPI_SUCCESS;
}

static int copy_nothing(og_word window, int attribute, void *state, void *old, void *copy, int *has)
{
    (void)window, (void)attribute, (void)state, (void)old, (void)copy;
    *has = false;
    return OG_MPI_SUCCESS;
}

static int free_window_identity(og_word window, int attribute, void *value, void *state)
{
    (void)attribute, (void)state;
    forget_handle(og_handle_in(window));
    free(value);
    return OG_MPI_SUCCESS;
}

int *og_ranks_within(og_handle group, og_handle whole, int *size)
{
    OG_PMPI(Group_size)(group, size);
    int *ranks = og_mpi_alloc(2 * (size_t)*size, sizeof *ranks);
    if (!ranks)
        *size = 0;
    for (int i = 0; i < *size; i++)
        ranks[*size + i] = i;
    if (*size)
        OG_PMPI(Group_translate_ranks)(group, *size, ranks + *size, whole, ranks);
    return ranks;
}

/* All processes of the launch. The caller frees the group. */
static og_handle group_of_world(void)
{
    if (is_initialised)
        return og_group_of(OG_PMPI(Comm_group), og_abi.comm_world);
    og_stored_handle all = {0};
    pthread_mutex_lock(&lock);
    OG_PMPI(Group_from_session_pset)(sessions[0], "mpi://WORLD", &all);
    pthread_mutex_unlock(&lock);
    return og_load_handle(&all, 0);
}

/* A hash of the members' ranks in the launch, in their order. Frees the group. */
static uint64_t hash_members(og_handle group, int *size)
{
    const og_handle all = group_of_world();
    uint64_t hash = 0;
    int *ranks = og_ranks_within(group, all, size);
    for (int i = 0; i < *size; i++)
        hash = og_hash(hash, (uint64_t)ranks[i] + 1);
    free(ranks);
    og_free_group(all);
    og_free_group(group);
    return hash;
}

static uint64_t count_earlier(uint64_t hash)
{
    uint64_t count = 0;
    pthread_mutex_lock(&lock);
    tally **list = &tallies[hash % TALLY_LISTS];
    tally *found = *list;
    while (found && found->hash != hash)
        found = found->next;
    if (found) {
        count = found->count++;
    } else {
        tally *added = og_mpi_alloc(1, sizeof *added);
        if (added) {
            *added = (tally){hash, 1, *list};
            *list = added;
        }
    }
    pthread_mutex_unlock(&lock);
    return count;
}

static identity *identify(og_handle comm, uint64_t parent_key)
{
    int rank = 0;
    int sizes[2] = {0, 0};
    int is_inter = false;
    OG_PMPI(Comm_rank)(comm, &rank);
    OG_PMPI(Comm_test_inter)(comm, &is_inter);
    uint64_t members = hash_members(og_group_of(OG_PMPI(Comm_group), comm), &sizes[0]);
    og_comm_kind kind = OG_COMM_INTRA;
    if (is_inter) {
        const uint64_t others =
            hash_members(og_group_of(OG_PMPI(Comm_remote_group), comm), &sizes[1]);
        kind = members > others ? OG_COMM_SECOND_SIDE : OG_COMM_FIRST_SIDE;
        members = og_hash(OG_MIN(members, others), OG_MAX(members, others));
    }
    const uint64_t hash = og_hash(parent_key, members);
    identity *made =
        new_identity(og_hash(hash, count_earlier(hash)), kind, rank, sizes[0] + sizes[1]);
    if (made)
        OG_PMPI(Comm_set_attr)(comm, comm_attribute, made);
    return made;
}

/* A communicator that no wrapped call has made, such as MPI_COMM_SELF, gets its key at its first
 * use. */
static identity *identity_of(og_handle comm)
{
    identity *known = NULL;
    int has = false;
    if (!has_attributes)
        return NULL;
    OG_PMPI(Comm_get_attr)(comm, comm_attribute, (void *)&known, &has);
    return has ? known : identify(comm, launch.key);
}

static uint32_t number_of(const og_mpi_call *call, identity *named)
{
    if (!named)
        return OG_NONE;
    if (named->number != OG_NONE)
        return named->number;
    pthread_mutex_lock(&lock);
    if (named->number == OG_NONE) {
        OG_WRITE_OPERATION(call, OG_ENTRY_COMM, numbered_count, named->key, named->kind,
                           (uint64_t)named->rank, (uint64_t)named->size);
        named->number = numbered_count++;
    }
    pthread_mutex_unlock(&lock);
    return named->number;
}

/* MPI forgets the attributes when its last user has left. */
static void make_attributes(void)
{
    pthread_mutex_lock(&lock);
    if (!has_attributes) {
        OG_PMPI(Comm_create_keyval)(copy_identity, free_identity, &comm_attribute, NULL);
        OG_PMPI(Win_create_keyval)(copy_nothing, free_window_identity, &window_attribute, NULL);
        has_attributes = true;
    }
    pthread_mutex_unlock(&lock);
}

static og_handle session_at(const og_mpi_call *call, size_t position)
{
    return call->words[position] ? og_handle_behind(call, position) : 0;
}

static void name_launch(const og_mpi_call *call)
{
    const og_handle all = group_of_world();
    OG_PMPI(Group_rank)(all, &launch.rank);
    OG_PMPI(Group_size)(all, &launch.size);
    og_free_group(all);
    /* The key depends only on the size. The reader tells several launches of one size apart. */
    launch.key = og_hash(0, (uint64_t)launch.size);
    launch.kind = OG_COMM_WORLD;
    number_of(call, &launch);
    OG_WRITE_OPERATION(call, OG_ENTRY_SIZES, 0, 0);
    og_note_place_in_world(launch.rank, launch.size);
}

void og_name_world(const og_mpi_call *call)
{
    const bool has_comm = call->signature->role == OG_INITS;
    pthread_mutex_lock(&lock);
    is_initialised |= has_comm;
    if (!has_comm && session_count < MAX_SESSIONS)
        sessions[session_count++] = session_at(call, call->signature->made);
    pthread_mutex_unlock(&lock);
    if (launch.number == OG_NONE)
        name_launch(call);
    if (!has_comm)
        return;
    make_attributes();
    OG_PMPI(Comm_set_attr)(og_abi.comm_world, comm_attribute, &launch);
    og_note_valid_handle(og_abi.comm_world);
}

void og_leave_world(const og_mpi_call *call)
{
    const bool has_comm = call->signature->role == OG_FINALIZES;
    pthread_mutex_lock(&lock);
    is_initialised &= !has_comm;
    for (size_t i = 0; !has_comm && i < session_count; i++)
        if (sessions[i] == session_at(call, 0))
            sessions[i] = sessions[--session_count];
    if (!is_initialised && !session_count)
        has_attributes = false;
    pthread_mutex_unlock(&lock);
}

void og_name_comm(og_handle made, const og_handle *parent)
{
    if (!has_attributes || made == og_abi.comm_null)
        return;
    const identity *origin = parent ? identity_of(*parent) : &launch;
    if (origin && identify(made, origin->key))
        og_note_valid_handle(made);
}

/* Threads may make communicators of one group at the same time, if their tags differ. */
void og_name_session_comm(og_handle made, const char *tag)
{
    if ((!is_initialised && !session_count) || made == og_abi.comm_null)
        return;
    uint64_t key = launch.key;
    for (; tag && *tag; tag++)
        key = og_hash(key, (uint8_t)*tag);
    make_attributes();
    if (identify(made, key))
        og_note_valid_handle(made);
}

void og_expect_copy(og_handle parent)
{
    identity *origin = parent != og_abi.comm_null ? identity_of(parent) : NULL;
    if (origin)
        origin->copies_due++;
}

void og_name_window(og_handle made, og_handle parent)
{
    identity *origin = identity_of(parent);
    if (!origin)
        return;
    OG_PMPI(Win_set_attr)(made, window_attribute, child_of(origin, 2 * ++origin->windows + 1));
    og_note_valid_handle(made);
}

uint32_t og_number_comm(const og_mpi_call *call, og_handle comm)
{
    if (comm == call->comm && call->comm)
        return call->comm_number;
    const uint32_t number = number_of(call, identity_of(comm));
    if (number != OG_NONE)
        og_note_valid_handle(comm);
    return number;
}

uint32_t og_number_window(const og_mpi_call *call, og_handle window)
{
    identity *known = NULL;
    int has = false;
    if (has_attributes)
        OG_PMPI(Win_get_attr)(window, window_attribute, (void *)&known, &has);
    return has ? number_of(call, known) : OG_NONE;
}

void og_write_comm_origin(const og_mpi_call *call, uint32_t number)
{
    if (number != OG_NONE)
        OG_WRITE_OPERATION(call, OG_ENTRY_COMM_ORIGIN, number, call->site);
}

void og_write_comm_name(const og_mpi_call *call, uint32_t number, const char *name)
{
    const size_t length = strnlen(name, OG_MAX_COMM_NAME_BYTES);
    for (size_t at = 0; at <= length && number != OG_NONE;) {
        const size_t offset = at;
        uint64_t words[3] = {0};
        for (size_t i = 0; i < OG_COUNT(words) * OG_BYTES_IN_NAME_WORD; i++, at++)
            if (at < length)
                words[i / OG_BYTES_IN_NAME_WORD] |= (uint64_t)(uint8_t)name[at]
                                                    << 8 * (i % OG_BYTES_IN_NAME_WORD);
        OG_WRITE_OPERATION(call, OG_ENTRY_COMM_NAME, number, offset, words[0], words[1], words[2]);
    }
}

/* `hash` is the same at all members, and `side` tells apart what a process counts separately. */
static uint32_t number_private_copy(const og_mpi_call *call, const identity *parent, uint64_t hash,
                                    bool side)
{
    identity *copy =
        child_of(parent, og_hash(hash, count_earlier(og_hash(og_hash(parent->key, hash), side))));
    const uint32_t number = number_of(call, copy);
    og_write_comm_origin(call, number);
    free(copy);
    return number;
}

uint32_t og_number_persistent(const og_mpi_call *call, og_handle comm)
{
    const identity *parent = identity_of(comm);
    return parent ? number_private_copy(call, parent, UINT64_MAX, false) : OG_NONE;
}

uint32_t og_number_partitioned(const og_mpi_call *call, og_handle comm, bool is_send, uint32_t peer,
                               uint32_t tag)
{
    const identity *parent = identity_of(comm);
    if (!parent)
        return OG_NONE;
    const uint32_t own = (uint32_t)parent->rank;
    const uint64_t ranks = is_send ? (uint64_t)own << 32 | peer : (uint64_t)peer << 32 | own;
    const bool is_from_second_side =
        parent->kind == (is_send ? OG_COMM_SECOND_SIDE : OG_COMM_FIRST_SIDE);
    return number_private_copy(
        call, parent, og_hash(og_hash(1, ranks), (uint64_t)is_from_second_side << 32 | tag),
        is_send);
}
