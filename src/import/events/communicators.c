#include "import/events/communicators.h"

#include "base/containers/bitset.h"
#include "base/text.h"

#include <otf2/OTF2_Definitions.h>

static uint64_t member_of(const og_definitions *definitions, const og_mpi_group *group, uint32_t i)
{
    return og_get(&definitions->mpi_members, group->first_member + i);
}

/* The world lists one location of each process. Returns the ranks that are in the archive. */
static og_bitset *read_world(og_communicators *self, const og_mpi_group *world)
{
    og_id_map processes = {0};
    OG_EACH (location, self->definitions->locations)
        og_id_map_intern(&processes, location->id, location->process);
    self->world_size = world->member_count;
    og_bitset *is_here = og_bitset_new(world->member_count);
    for (uint32_t rank = 0; rank < world->member_count; rank++) {
        const uint32_t process =
            og_id_map_get(&processes, member_of(self->definitions, world, rank));
        if (process != OG_NONE && og_id_map_intern(&self->ranks, process, rank) == rank)
            og_bitset_add(is_here, rank);
    }
    og_id_map_free(&processes);
    return is_here;
}

static void read_group(og_communicators *self, uint32_t index, const og_bitset *is_here)
{
    const og_mpi_group *group = &self->definitions->mpi_groups.items[index];
    og_id_map_intern(&self->groups, group->id, index);
    for (uint32_t position = 0; position < group->member_count; position++) {
        const uint64_t rank = member_of(self->definitions, group, position);
        if (is_here && rank < self->world_size && og_bitset_has(is_here, rank))
            og_id_map_intern(&self->positions, (uint64_t)index << 32 | rank, position);
    }
}

static void read_groups(og_communicators *self)
{
    const og_definitions *definitions = self->definitions;
    og_bitset *is_here = NULL;
    OG_EACH (group, definitions->mpi_groups)
        if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !is_here)
            is_here = read_world(self, group);
    for (uint32_t i = 0; i < definitions->mpi_groups.count; i++) {
        const uint8_t type = definitions->mpi_groups.items[i].type;
        if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF)
            read_group(self, i, is_here);
    }
    free(is_here);
    self->ranks_in_worlds += self->world_size;
}

/* Some launchers give their ranks nothing that tells one launch from the next. The nth archive that
 * claims a rank is then put in the nth launch. */
static uint32_t find_launch(og_communicators *self, const og_rank_claim *claim)
{
    uint32_t launch = 0;
    while (!og_id_map_add(&self->claims, og_hash(og_hash(claim->world, claim->rank), launch)))
        launch++;
    self->has_several_launches |= launch > 0;
    if (og_id_map_add(&self->worlds, og_hash(claim->world, launch)))
        self->ranks_in_worlds += claim->size;
    return launch;
}

static uint64_t join_world(og_communicators *self, const og_membership *world)
{
    og_rank_claim claim = {world->key, world->rank, world->size, 0};
    claim.launch = find_launch(self, &claim);
    OG_PUSH(self->listed_claims, claim);
    og_id_map_intern(&self->ranks, 0, world->rank);
    return claim.launch;
}

void og_recount_launches(og_communicators *communicators)
{
    og_id_map_free(&communicators->worlds);
    og_id_map_free(&communicators->claims);
    communicators->ranks_in_worlds = 0;
    OG_EACH (claim, communicators->listed_claims)
        communicators->has_confused_launches |= find_launch(communicators, claim) != claim->launch;
}

static void read_names(og_communicators *self, const og_archive *archive, uint64_t job)
{
    uint64_t launch = 0;
    OG_EACH (comm, self->definitions->comms) {
        og_membership own = {.rank = OG_NONE};
        const bool is_read = archive->producer->dialect->read_comm_name(
            og_defined_string(self->definitions, comm->name), &own);
        own.key = og_hash(own.key, job);
        if (is_read && own.is_world && !self->ranks.count)
            launch = join_world(self, &own);
        OG_PUSH(self->from_names, own);
    }
    OG_EACH (own, self->from_names)
        own->key = og_hash(own->key, launch);
}

static void forget_archive(og_communicators *self)
{
    og_id_map_free(&self->groups);
    og_id_map_free(&self->ranks);
    og_id_map_free(&self->positions);
    self->world_size = 0;
    self->from_names.count = 0;
}

void og_read_communicators(og_communicators *communicators, const og_archive *archive,
                           uint64_t launch)
{
    forget_archive(communicators);
    communicators->archive_count++;
    communicators->definitions = archive->definitions;
    if (archive->producer->dialect->read_comm_name)
        read_names(communicators, archive, launch);
    else
        read_groups(communicators);
    communicators->ranks_seen += communicators->ranks.count;
}

static void look_in_group(const og_communicators *self, og_membership *own, uint8_t side,
                          uint32_t index, uint32_t process)
{
    const og_mpi_group *group = &self->definitions->mpi_groups.items[index];
    const uint32_t rank = og_id_map_get(&self->ranks, process);
    /* All processes share the id of MPI_COMM_SELF. */
    if (group->type == OTF2_GROUP_TYPE_COMM_SELF) {
        *own = (og_membership){og_hash(og_hash(own->key, self->archive_count), process), .size = 1};
        return;
    }
    own->size += group->member_count;
    const uint32_t position = og_id_map_get(&self->positions, (uint64_t)index << 32 | rank);
    if (position == OG_NONE)
        return;
    own->rank = own->position = position;
    own->side = side;
    if (group->has_global_members)
        own->rank = rank;
}

og_membership og_membership_in(const og_communicators *communicators, uint32_t comm,
                               uint32_t process)
{
    const og_definitions *definitions = communicators->definitions;
    og_membership own = {og_hash(communicators->archive_count, comm), .rank = OG_NONE};
    const uint32_t index = og_defined(definitions, OG_DEF_COMM, comm);
    if (index == OG_NONE)
        return own;
    if (communicators->from_names.count)
        return communicators->from_names.items[index];
    const og_comm *defined = &definitions->comms.items[index];
    own.is_inter = defined->groups[1] != OG_NONE;
    for (uint8_t side = 0; side <= own.is_inter; side++) {
        const uint32_t group = og_id_map_get(&communicators->groups, defined->groups[side]);
        if (group != OG_NONE)
            look_in_group(communicators, &own, side, group, process);
    }
    return own;
}

og_membership og_membership_in_window(const og_communicators *communicators, uint32_t window,
                                      uint32_t process)
{
    const og_definitions *definitions = communicators->definitions;
    const uint32_t index = og_defined(definitions, OG_DEF_RMA_WIN, window);
    if (index == OG_NONE)
        return (og_membership){.rank = OG_NONE};
    og_membership own =
        og_membership_in(communicators, definitions->window_comms.items[index], process);
    /* In a recording each window has a comm of its own, and its id differs between the ranks. */
    if (!communicators->from_names.count)
        /* In a recording each window has a communicator of its own, and each rank its own ids. */
        if (!communicators->from_names.count)
            own.key = og_hash(own.key, window);
    return own;
}

og_indices og_members_of_group(const og_communicators *communicators, uint32_t group)
{
    og_indices ranks = {0};
    const uint32_t index = og_id_map_get(&communicators->groups, group);
    const og_definitions *definitions = communicators->definitions;
    for (uint32_t i = 0; index != OG_NONE && i < definitions->mpi_groups.items[index].member_count;
         i++)
        OG_PUSH(ranks, (uint32_t)member_of(definitions, &definitions->mpi_groups.items[index], i));
    return ranks;
}

void og_communicators_free(og_communicators *communicators)
{
    forget_archive(communicators);
    og_id_map_free(&communicators->worlds);
    og_id_map_free(&communicators->claims);
    OG_FREE(communicators->listed_claims.items, communicators->from_names.items);
}
