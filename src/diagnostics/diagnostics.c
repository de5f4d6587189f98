/* The one table of diagnostics. Reports, --explain and docs/diagnostics.md all come from it. */
#include "diagnostics/diagnostics.h"

#include <string.h>

enum {
    ANY_DAMAGE = OG_LOST_EVENTS | OG_LOST_DEFINITIONS | OG_LOST_MEANING,
    ANY_LOSS = ANY_DAMAGE | OG_LOST_ENDING
};

#define FOREIGN_DEFINITIONS                                                                        \
    "check that the .def file and the event files come from the same run, or trace again"

#define UNDEFINED(name, thing, consequence)                                                        \
    {                                                                                              \
        name, OG_ERROR, OG_LOST_DEFINITIONS, "record refers to " thing " that is not defined",     \
            "records refer to " thing " that is not defined",                                      \
            "An event or a definition refers to " thing                                            \
            " that the global definitions lack. " consequence,                                     \
            FOREIGN_DEFINITIONS                                                                    \
    }

const og_diagnostic og_diagnostics[OG_CODE_COUNT] = {
    [OG_MISSING_FILE] =
        {"missing-file", OG_ERROR, 0, "part of the archive is missing",
         "parts of the archive are missing",
         "An archive is NAME.otf2, NAME.def and a folder NAME with an event file for each "
         "location. One of them is absent: the job was killed, the copy stopped halfway, or only "
         "the anchor was renamed.",
         "copy the .otf2 file, the .def file and the whole folder again from where the job ran"},
    [OG_DAMAGED_FILE] =
        {"damaged-file", OG_ERROR, 0, "file cannot be read in full", "files cannot be read in full",
         "A file is empty, cut short, corrupt, not readable by you, or no OTF2 file at all.",
         "copy it again; if the original is the same, check for a full disk or quota and trace "
         "again"},
    [OG_UNSAFE_ARCHIVE] =
        {"unsafe-archive", OG_ERROR, 0, "entry of the packed file is refused",
         "entries of the packed file are refused",
         "In a tar or zip file, part of a trace is a link or a device, or has a path that leads "
         "out of the folder. No such entry is followed, so the trace is not read.",
         "pack plain files under relative paths: tar czf trace.tgz --dereference "
         "--hard-dereference FOLDER"},
    [OG_UNSUPPORTED_TRACE] =
        {"unsupported-trace", OG_ERROR, OG_LOST_DEFINITIONS, "feature of the trace cannot be read",
         "features of the trace cannot be read",
         "The trace may be healthy, but no right graph can be built from it: it is stored in a "
         "form that otter-graph does not read, or its producer records too little about tasks.",
         "trace again with plain, uncompressed event files, one for each location"},
    [OG_LIMIT_EXCEEDED] =
        {"limit-exceeded", OG_ERROR, 0, "limit of otter-graph is exceeded",
         "limits of otter-graph are exceeded",
         "The trace has a longer string, or more locations, definitions, tasks or unpacked bytes, "
         "than otter-graph reads. The manual lists the limits.",
         "trace a smaller run"},
    [OG_OUT_OF_MEMORY] =
        {"out-of-memory", OG_ERROR, 0, "trace needs more memory than there is",
         "traces need more memory than there is",
         "Memory ran out, or the system killed the process that was reading the trace, as it does "
         "to a job that passes its memory limit.",
         "allow about 150 bytes for each task (ulimit -v, or --mem under Slurm), and up to "
         "300 for a report, a diff or tasks with dependences"},
    [OG_INTERNAL_ERROR] = {"internal-error", OG_ERROR, 0, "trace made otter-graph fail",
                           "traces made otter-graph fail",
                           "The process that was reading the trace crashed. That is a fault of "
                           "otter-graph or of a library, whatever the state of the trace.",
                           "report it to the maintainers of otter-graph, with the trace"},
    [OG_UNDEFINED_LOCATION] =
        {"undefined-location", OG_ERROR, OG_LOST_DEFINITIONS,
         "file or record belongs to a location that is not defined",
         "files or records belong to locations that are not defined",
         "An event file, an event or a definition names a location that the global definitions "
         "lack. Other tools skip such a file in silence, with all its tasks.",
         "remove files left by an earlier run, or let every thread end before the program does"},
    [OG_UNDEFINED_STRING] =
        UNDEFINED("undefined-string", "a string", "A name, a label or an event's meaning is lost."),
    [OG_UNDEFINED_ATTRIBUTE] = UNDEFINED("undefined-attribute", "an attribute",
                                         "Otter keeps the meaning of its events in attributes."),
    [OG_UNDEFINED_REGION] =
        UNDEFINED("undefined-region", "a region",
                  "With Otter, the usual cause is a task or a wait outside any parallel region."),
    [OG_UNDEFINED_COMM] = UNDEFINED("undefined-comm", "a communicator",
                                    "Thread teams are communicators, and tasks are named by them."),
    [OG_UNDEFINED_GROUP] =
        UNDEFINED("undefined-group", "a group", "Groups list the members of communicators."),
    [OG_UNDEFINED_METRIC] =
        UNDEFINED("undefined-metric", "a metric", "Its values have no name and no unit."),
    [OG_UNDEFINED_PARAMETER] =
        UNDEFINED("undefined-parameter", "a parameter", "Its values have no name."),
    [OG_UNDEFINED_REFERENCE] =
        UNDEFINED("undefined-reference", "something",
                  "This code covers the kinds that have none of their own, such as location "
                  "groups, calling contexts, RMA windows and I/O handles."),
    [OG_DUPLICATE_TASK] = {"duplicate-task", OG_ERROR, OG_LOST_DEFINITIONS,
                           "task is created or ended a second time",
                           "tasks are created or ended a second time",
                           "Two tasks of one process have the same id, so their children and waits "
                           "cannot be told apart.",
                           "create and end each task once, and give each run a folder of its own"},
    [OG_UNKNOWN_TASK] = {"unknown-task", OG_ERROR, ANY_DAMAGE, "task is used but never created",
                         "tasks are used but never created",
                         "A task runs, waits, has children or has a dependence, but no event "
                         "creates it, so its place in the graph is unknown.",
                         "start tracing before the first task, and record every task's creation"},
    [OG_CYCLE] = {"cycle", OG_ERROR, 0, "link makes a task wait for itself",
                  "links make tasks wait for themselves",
                  "The dependences or the parents of some tasks form a circle. No run can obey "
                  "that.",
                  "check the order of the arguments where these dependences are declared"},
    [OG_RECORDING_LIMIT] =
        {"recording-limit", OG_WARNING, 0, "process has more than there was room to record",
         "processes have more than there was room to record",
         "The recording reached --max-size, or would have left less than half of the disk's free "
         "space, or ran into a quota. It ended there and the program ran on. All figures are of "
         "the part before that.",
         "record a shorter run, give -o a folder with more room, or raise --max-size"},
    [OG_RECORDING_GAP] =
        {"recording-gap", OG_WARNING, 0, "process may do what the recorder cannot see",
         "processes may do what the recorder cannot see",
         "The program imports a call of OpenMP or MPI that the recorder does not know, or has a "
         "process that could not be recorded. If such a call is made and waits, the wait counts as "
         "work and makes no edge.",
         "record with a newer otter-graph; if the call is never made, validate with --allow "
         "recording-gap"},
    [OG_UNFINISHED_RUN] =
        {"unfinished-run", OG_WARNING, 0, "process was not recorded to a proper end",
         "processes were not recorded to a proper end",
         "A process died, ended inside a parallel region, a task or an MPI call, is still running, "
         "or outlived its recording. "
         "The graph is what it had done until then, and its open tasks are marked incomplete.",
         "otter-graph stats says where each thread stopped"},
    [OG_UNKNOWN_MEANING] =
        {"unknown-meaning", OG_WARNING, OG_LOST_DEFINITIONS,
         "event has a meaning that otter-graph does not know",
         "events have a meaning that otter-graph does not know",
         "The tracer wrote a kind of wait, event or task status that is newer than this "
         "otter-graph. Nothing is guessed: such an event makes no edge, and such a wait is no "
         "work. The graph may lack edges, so stats gives no advice on its span.",
         "use a newer otter-graph, or send the trace to its maintainers"},
    [OG_NO_PARALLEL_REGION] =
        {"no-parallel-region", OG_WARNING, OG_LOST_EVENTS | OG_LOST_DEFINITIONS,
         "task ran outside any parallel region", "tasks ran outside any parallel region",
         "OpenMP runs such tasks one after another, and the tracer leaves out definitions that "
         "their events need. The graph shows the parallelism that the code expresses.",
         "put the tasks inside \"omp parallel\" and \"omp single\""},
    [OG_NO_TASKS] = {"no-tasks", OG_WARNING, ANY_LOSS, "trace has no explicit tasks",
                     "traces have no explicit tasks",
                     "The graph has only the parallel regions, barriers, messages and pthreads of "
                     "the trace, if any. "
                     "A conversion or stats warns of it only if the trace has a single thread.",
                     "check that the tracer records tasks; if none are meant, validate with "
                     "--allow no-tasks"},
    [OG_UNMATCHED_MESSAGE] =
        {"unmatched-message", OG_WARNING, ANY_LOSS, "MPI operation has no proper match",
         "MPI operations have no proper match",
         "A send, a receive or a collective lacks its other side, differs from that in length or "
         "kind, or has a match that would close a cycle. The graph lacks its edge, and later "
         "messages with the same tag may be paired wrongly.",
         "check that every rank is traced from start to end, and that each message is received"},
    [OG_DEPENDENCES_NOT_RECORDED] =
        {"dependences-not-recorded", OG_WARNING, 0,
         "task has depend clauses that the trace does not record",
         "tasks have depend clauses that the trace does not record",
         "The tracer notes that a task has dependences, but not on which tasks. The graph lacks "
         "those edges, and shows more parallelism than there is.",
         "the graph shows more parallelism than there is; otter-graph record traces dependences"},
    [OG_SYNC_KIND_INFERRED] =
        {"sync-kind-inferred", OG_WARNING, ANY_LOSS, "wait could be a taskwait or a barrier",
         "waits could be taskwaits or barriers",
         "Otter's OpenMP tool of 2024 calls every wait a barrier. More than one reading fits the "
         "times of these waits; the graph shows the likeliest.",
         "the graph shows the likeliest reading; Otter 0.2 records which it is"},
    [OG_UNFINISHED_TASK] = {"unfinished-task", OG_WARNING, ANY_LOSS, "task never ends",
                            "tasks never end",
                            "A task was created and never started, or started and never ended. It "
                            "is in the graph, marked incomplete.",
                            "run every task to its end before tracing stops"},
    [OG_UNBALANCED_REGION] =
        {"unbalanced-region", OG_WARNING, ANY_LOSS, "beginning or end has no partner",
         "beginnings or ends have no partner",
         "A region, wait or taskgroup is left without being entered, left out of turn, or never "
         "left; or the threads of a team pass different numbers of barriers. Work and joins near "
         "it may be wrong.",
         "pair each begin with an end, also on early returns, and leave by returning from main"},
    [OG_TIME_JUMP] =
        {"time-jump", OG_WARNING, OG_LOST_DEFINITIONS, "timestamp lies over a year from the rest",
         "timestamps lie over a year from the rest",
         "A timestamp is damaged, or a clock was read before it was set. The event is "
         "taken to happen with the one before it. If a whole thread is that far from the "
         "others, the elapsed time means nothing.",
         "trace again, with a monotonic clock that all cores share"},
    [OG_TIME_REVERSED] = {"time-reversed", OG_WARNING, OG_LOST_DEFINITIONS,
                          "event comes before one that it must follow",
                          "events come before ones that they must follow",
                          "Time goes backwards on a location, or a task starts before it is "
                          "created. Such an interval counts as no time.",
                          "trace with a monotonic clock that all cores share"},
    [OG_DUPLICATE_DEFINITION] = {"duplicate-definition", OG_WARNING, 0,
                                 "definition repeats an earlier id",
                                 "definitions repeat an earlier id",
                                 "Two definitions of one kind have the same id. The first is used.",
                                 "give each run a folder of its own; else report it to the "
                                 "tracer's maintainers"},
    [OG_MISSING_CLOCK] = {"missing-clock", OG_WARNING, OG_LOST_DEFINITIONS,
                          "trace does not say how fast its clock runs",
                          "traces do not say how fast their clocks run",
                          "The clock properties are absent or give no ticks per second.",
                          "ticks are taken as nanoseconds: trust ratios of work, not its amount"},
    [OG_MISSING_PROGRAM] = {"missing-program", OG_NOTE, 0, "process lacks some of its source lines",
                            "processes lack some of their source lines",
                            "A program or library that was recorded was not in its place when the "
                            "journal was finished, so its constructs are offsets. The journal is "
                            "kept, and gives the lines once that build is back.",
                            ""},
    [OG_WRONG_COUNT] = {"wrong-count", OG_NOTE, ANY_LOSS, "declared count is wrong",
                        "declared counts are wrong",
                        "The number of events or locations differs from the declared one, "
                        "though the files are whole. Otter leaves switches out of its counts.",
                        ""},
    [OG_DEFINITION_ORDER] = {"definition-order", OG_NOTE, 0, "definition is out of order",
                             "definitions are out of order",
                             "A definition comes after one with a higher id, or after one that "
                             "refers to it.",
                             ""},
    [OG_NO_LOCAL_DEFINITIONS] = {"no-local-definitions", OG_NOTE, OG_LOST_EVENTS,
                                 "location has no local definitions",
                                 "locations have no local definitions",
                                 "A location has no .def file, and nothing suggests that it "
                                 "needs one.",
                                 ""},
    [OG_UNUSED_LOCATION] = {"unused-location", OG_NOTE, 0, "location has no events and no file",
                            "locations have no events and no file",
                            "A location is defined with no events, and has no event file.", ""},
    [OG_OVERLAPPING_REGIONS] = {"overlapping-regions", OG_NOTE, ANY_LOSS,
                                "region is left out of turn", "regions are left out of turn",
                                "Regions do not nest, for a known reason: different parts of the "
                                "tracer record them, recording was switched off for a while, or "
                                "gcc's code does not mark the end of a single construct.",
                                ""},
    [OG_REPEATED_DEFINITION] = {"repeated-definition", OG_NOTE, 0, "group is defined again",
                                "groups are defined again",
                                "A group's id is used both for a list of locations and for a "
                                "communicator's ranks, as EZTrace does.",
                                ""},
    [OG_UNKNOWN_RECORD] = {"unknown-record", OG_NOTE, 0, "record of an unknown kind is skipped",
                           "records of unknown kinds are skipped",
                           "An event or definition is newer than the OTF2 library in use.", ""},
    [OG_UNKNOWN_VALUE] = {"unknown-value", OG_NOTE, 0, "value is newer than the OTF2 library",
                          "values are newer than the OTF2 library",
                          "A role, paradigm or type is one that the OTF2 library in use does not "
                          "know.",
                          ""},
};

og_code og_code_named(const char *name)
{
    og_code code = 0;
    while (code < OG_CODE_COUNT && strcmp(og_diagnostics[code].name, name) != 0)
        code++;
    return code;
}

const char *og_severity_name(og_severity severity)
{
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}
