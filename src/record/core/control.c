/* The calls with which a program starts and pauses its recording. */
#include "record/core/thread_state.h"
#include "record/mpi/library.h"

/* OpenMP's commands and results. */
enum {
    START = 1,
    PAUSE,
    FLUSH,
    END
};

enum {
    NO_TOOL = -2,
    SUCCESS = 0,
    IGNORED
};

/* False if nothing is recorded. */
static bool turn(og_switch position)
{
    og_thread_state *thread = og_this_thread();
    if (!thread)
        return false;
    og_begin_busy();
    const uint64_t time = og_turn_switch(position);
    og_end_busy();
    if (time) {
        og_note_switch();
        og_write_entry(thread, OG_ENTRY_RECORDING, time, position == OG_SWITCH_ON, time, 0);
    }
    return true;
}

/* libgomp lacks this function, and libomp ignores it until its first construct. */
OG_EXPORTED int omp_control_tool(int command, int modifier, void *argument);

int omp_control_tool(int command, int modifier, void *argument)
{
    (void)modifier, (void)argument;
    static const og_switch positions[] = {
        [START] = OG_SWITCH_ON, [PAUSE] = OG_SWITCH_OFF, [END] = OG_SWITCH_OFF_FOR_GOOD};
    if (command == FLUSH)
        return SUCCESS; /* each entry is in its file at once */
    if (command < START || command > END)
        return IGNORED;
    return turn(positions[command]) ? SUCCESS : NO_TOOL;
}

static void take_level(int level)
{
    if (level == 0 || level == 1)
        turn(level ? OG_SWITCH_ON : OG_SWITCH_OFF);
}

/* Another tool may want the call too, with its further arguments. */
#define IN_C(name)                                                                                 \
    OG_EXPORTED int name(int level, void *a, void *b, void *c);                                    \
    int name(int level, void *a, void *b, void *c)                                                 \
    {                                                                                              \
        static og_function _Atomic known;                                                          \
        const og_function real = og_remember_function(&known, #name);                              \
        take_level(level);                                                                         \
        return real ? ((int (*)(int, ...))real)(level, a, b, c) : 0;                               \
    }

/* Fortran's bindings call one of these two. */
IN_C(MPI_Pcontrol)
IN_C(PMPI_Pcontrol)
