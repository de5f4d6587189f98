/* A key is a hash of the parent's key, the members, and the number of earlier communicators with
 * the same parent and members. It is stored as an MPI attribute. */
#include "record/mpi/comms.h"

#include "base/hash.h"

#include <errno.h>
#include <pthread.h>

enum {
    TALLY_LISTS = 256,
    HANDLE_SLOTS = 4096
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
static atomic_bool has_world;
static uint64_t world_key;
static int comm_attribute, window_attribute;
static MPI_Comm world, no_comm;

/* A handle may lose its slot to another, until its next successful use. */
static _Atomic og_word valid_handles[HANDLE_SLOTS];

static _Atomic og_word *slot_of(og_word handle)
{
    return &valid_handles[og_hash(0, handle) % HANDLE_SLOTS];
}

bool og_is_valid_handle(og_word handle)
{
    return handle && atomic_load_explicit(slot_of(handle), memory_order_relaxed) == handle;
}

void og_note_valid_handle(og_word handle)
{
    atomic_store_explicit(slot_of(handle), handle, memory_order_relaxed);
}

static void forget_handle(og_word handle)
{
    atomic_compare_exchange_strong(slot_of(handle), &handle, 0);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return memory;
}

static identity *new_identity(uint64_t key, og_comm_kind kind, int rank, int size)
{
    identity *made = allocate(1, sizeof *made);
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
static int copy_identity(MPI_Comm comm, int attribute, void *state, void *old, void *copy, int *has)
{
    (void)comm, (void)attribute, (void)state;
    identity *parent = old;
    identity *child = NULL;
    if (parent->copies < parent->copies_due)
        child = child_of(parent, 2 * ++parent->copies);
    *(identity **)copy = child;
    *has = child != NULL;
    return MPI_SUCCESS;
}

static int free_identity(MPI_Comm comm, int attribute, void *value, void *state)
{
    (void)attribute, (void)state;
    forget_handle((og_word)comm);
    free(value);
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Win window, int attribute, void *state, void *old, void *copy, int *has)
{
    (void)window, (void)attribute, (void)state, (void)old, (void)copy;
    *has = false;
    return MPI_SUCCESS;
}

static int free_window_identity(MPI_Win window, int attribute, void *value, void *state)
{
    (void)attribute, (void)state;
    forget_handle((og_word)window);
    free(value);
    return MPI_SUCCESS;
}

/* A hash of the members' ranks in MPI_COMM_WORLD, in their order. Frees the group. */
static uint64_t hash_members(MPI_Group group, int *size)
{
    MPI_Group all;
    OG_PMPI(Comm_group)(world, &all);
    OG_PMPI(Group_size)(group, size);
    uint64_t hash = 0;
    int *ranks = allocate(2 * (size_t)*size + 1, sizeof *ranks);
    for (int i = 0; ranks && i < *size; i++)
        ranks[i] = i;
    if (ranks)
        OG_PMPI(Group_translate_ranks)(group, *size, ranks, all, ranks + *size);
    for (int i = 0; ranks && i < *size; i++)
        hash = og_hash(hash, (uint64_t)ranks[*size + i] + 1);
    free(ranks);
    OG_PMPI(Group_free)(&all);
    OG_PMPI(Group_free)(&group);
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
        tally *added = allocate(1, sizeof *added);
        if (added) {
            *added = (tally){hash, 1, *list};
            *list = added;
        }
    }
    pthread_mutex_unlock(&lock);
    return count;
}

static identity *identify(MPI_Comm comm, uint64_t parent_key)
{
    int rank = 0;
    int sizes[2] = {0, 0};
    int is_inter = false;
    MPI_Group group;
    OG_PMPI(Comm_rank)(comm, &rank);
    OG_PMPI(Comm_test_inter)(comm, &is_inter);
    OG_PMPI(Comm_group)(comm, &group);
    uint64_t members = hash_members(group, &sizes[0]);
    og_comm_kind kind = OG_COMM_INTRA;
    if (is_inter) {
        OG_PMPI(Comm_remote_group)(comm, &group);
        const uint64_t others = hash_members(group, &sizes[1]);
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
static identity *identity_of(MPI_Comm comm)
{
    identity *known = NULL;
    int has = false;
    if (!has_world)
        return NULL;
    OG_PMPI(Comm_get_attr)(comm, comm_attribute, (void *)&known, &has);
    return has ? known : identify(comm, world_key);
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

void og_name_world(const og_mpi_call *call)
{
    int rank = 0;
    int size = 0;
    world = MPI_COMM_WORLD;
    no_comm = MPI_COMM_NULL;
    OG_PMPI(Comm_rank)(world, &rank);
    OG_PMPI(Comm_size)(world, &size);
    /* The key depends only on the size. The reader tells several launches of one size apart. */
    world_key = og_hash(0, (uint64_t)size);
    identity *made = new_identity(world_key, OG_COMM_WORLD, rank, size);
    if (!made)
        return;
    OG_PMPI(Comm_create_keyval)(copy_identity, free_identity, &comm_attribute, NULL);
    OG_PMPI(Win_create_keyval)(copy_nothing, free_window_identity, &window_attribute, NULL);
    OG_PMPI(Comm_set_attr)(world, comm_attribute, made);
    number_of(call, made);
    og_note_valid_handle((og_word)world);
    has_world = true;
}

void og_name_comm(MPI_Comm made, const MPI_Comm *parent)
{
    if (!has_world || made == no_comm)
        return;
    const identity *origin = identity_of(world);
    if (parent)
        origin = identity_of(*parent);
    if (origin && identify(made, origin->key))
        og_note_valid_handle((og_word)made);
}

void og_expect_copy(MPI_Comm parent)
{
    identity *origin = parent != no_comm ? identity_of(parent) : NULL;
    if (origin)
        origin->copies_due++;
}

void og_name_window(MPI_Win made, MPI_Comm parent)
{
    identity *origin = identity_of(parent);
    if (!origin)
        return;
    OG_PMPI(Win_set_attr)(made, window_attribute, child_of(origin, 2 * ++origin->windows + 1));
    og_note_valid_handle((og_word)made);
}

uint32_t og_number_comm(const og_mpi_call *call, MPI_Comm comm)
{
    if ((og_word)comm == call->comm && call->comm)
        return call->comm_number;
    const uint32_t number = number_of(call, identity_of(comm));
    if (number != OG_NONE)
        og_note_valid_handle((og_word)comm);
    return number;
}

uint32_t og_number_window(const og_mpi_call *call, MPI_Win window)
{
    identity *known = NULL;
    int has = false;
    if (has_world)
        OG_PMPI(Win_get_attr)(window, window_attribute, (void *)&known, &has);
    return has ? number_of(call, known) : OG_NONE;
}
