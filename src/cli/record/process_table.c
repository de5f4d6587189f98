#include "cli/record/process_table.h"

#include "journal/head.h"

#include <signal.h>
#include <sys/wait.h>

static uint32_t *latest_with_pid(og_process_table *table, uint64_t pid)
{
    const uint32_t number = og_id_map_number(&table->pids, pid);
    if (number == table->latest.count)
        OG_PUSH(table->latest, OG_NONE);
    return &table->latest.items[number];
}

static og_followed_process *add_process(og_process_table *table, uint64_t pid)
{
    *latest_with_pid(table, pid) = (uint32_t)table->processes.count;
    OG_PUSH(table->processes, (og_followed_process){pid, .journal = OG_NONE, .sender = OG_NONE});
    return &OG_LAST(table->processes);
}

/* A pid may be given out again once its process has been reaped. */
static og_followed_process *process_at(og_process_table *table, uint64_t pid, uint64_t time)
{
    const uint32_t index = *latest_with_pid(table, pid);
    og_followed_process *known = index == OG_NONE ? NULL : &table->processes.items[index];
    return known && (!known->is_reaped || time <= known->end_time) ? known
                                                                   : add_process(table, pid);
}

static void replace_text(char **text, const char *by)
{
    free(*text);
    *text = by ? og_copy(by) : NULL;
}

/* False if it has no journal, or none any more. */
static bool read_head_of(const og_process_table *table, const og_followed_process *process,
                         og_journal_head *head)
{
    return process->journal != OG_NONE &&
           og_read_head(table->journals.items[process->journal], head) == 0;
}

static bool has_died_unseen(const og_process_table *table, const og_followed_process *process)
{
    og_journal_head head;
    return read_head_of(table, process, &head) && head.ending == OG_NO_ENDING &&
           og_find_liveness(table->journals.items[process->journal], &head) == OG_HAS_ENDED;
}

/* A pool ends its workers, and so does `timeout` its command. Only the second then fails. */
static bool was_sent_on_purpose(const og_process_table *table, const og_followed_process *process,
                                int signal)
{
    if (process->sender == OG_NONE || process->signal != signal)
        return false;
    const og_followed_process *sender = &table->processes.items[process->sender];
    return !sender->is_reaped || sender->status == 0;
}

/* The command itself has no parent in the run that could have meant its death. */
static void note_death(const og_process_table *table, const og_followed_process *process,
                       int signal, uint64_t time)
{
    og_journal_head head;
    if (!read_head_of(table, process, &head))
        return;
    const bool is_meant = process != table->processes.items && head.mpi_use != OG_MPI_STARTED &&
                          (signal == SIGPIPE || was_sent_on_purpose(table, process, signal));
    og_note_end(table->journals.items[process->journal], is_meant ? OG_DISMISSED : OG_SIGNALLED,
                signal, time);
}

/* system and popen do not tell the pid. It is that of the first child since their call that fits
 * the status. NULL if there is none, or if several threads have made such calls at once. */
static og_followed_process *find_unknown_child(const og_process_table *table,
                                               const og_notice *reaping)
{
    og_followed_process *first = NULL;
    size_t count = 0;
    for (size_t i = table->processes.count; i-- > 0;) {
        og_followed_process *each = &table->processes.items[i];
        if (each->pid == reaping->pid)
            break;
        if (each->parent == reaping->pid && !each->is_reaped &&
            each->load_time >= reaping->numbers[2] &&
            (!WIFSIGNALED((int)reaping->numbers[1]) || has_died_unseen(table, each))) {
            first = each;
            count++;
        }
    }
    return count == 1 || WIFSIGNALED((int)reaping->numbers[1]) ? first : NULL;
}

static void take_reaping(og_process_table *table, const og_notice *notice)
{
    og_followed_process *child = notice->numbers[0]
                                     ? process_at(table, notice->numbers[0], notice->time)
                                     : find_unknown_child(table, notice);
    if (!child)
        return;
    child->is_reaped = true;
    child->status = (int)notice->numbers[1];
    child->end_time = notice->time;
    if (WIFSIGNALED(child->status))
        note_death(table, child, WTERMSIG(child->status), child->end_time);
    else if (child->journal != OG_NONE)
        og_note_end(table->journals.items[child->journal], OG_EXITED, 0, child->end_time);
}

static bool descends_from(og_process_table *table, const og_followed_process *process,
                          uint64_t ancestor)
{
    for (size_t steps = 0; steps < table->processes.count; steps++) {
        if (process->parent == ancestor)
            return true;
        const uint32_t parent = *latest_with_pid(table, process->parent);
        if (parent == OG_NONE)
            break;
        process = &table->processes.items[parent];
    }
    return false;
}

static void note_signal(og_followed_process *target, uint32_t sender, const og_notice *notice)
{
    target->sender = sender;
    target->signal = (int)notice->numbers[1];
    target->signal_time = notice->time;
}

/* The members of a group are not known. The sender's descendants stand for them. */
static void take_signal(og_process_table *table, uint32_t sender, const og_notice *notice)
{
    if (notice->numbers[0]) {
        note_signal(process_at(table, notice->numbers[0], 0), sender, notice);
        return;
    }
    OG_EACH (each, table->processes)
        if (!each->is_reaped && descends_from(table, each, notice->pid))
            note_signal(each, sender, notice);
}

static void take_program(og_followed_process *process, const og_notice *notice)
{
    replace_text(&process->program, notice->text);
    process->exec_time = notice->time;
    process->lacks_recorder = notice->numbers[1];
}

void og_take_notice(og_process_table *table, const og_notice *notice)
{
    if (notice->kind == OG_NOTICE_REAPED) {
        take_reaping(table, notice);
        return;
    }
    og_followed_process *sender = process_at(table, notice->pid, notice->time);
    switch (notice->kind) {
    case OG_NOTICE_OPENED:
        sender->parent = notice->numbers[0];
        sender->load_time = notice->time;
        if (!notice->numbers[1] || sender->journal == OG_NONE) {
            sender->journal = (uint32_t)table->journals.count;
            OG_PUSH(table->journals, NULL);
        }
        replace_text(&table->journals.items[sender->journal], notice->text);
        replace_text(&sender->failure, NULL);
        break;
    case OG_NOTICE_MOVED:
        if (sender->journal != OG_NONE)
            replace_text(&table->journals.items[sender->journal], notice->text);
        break;
    case OG_NOTICE_FAILED:
    case OG_NOTICE_LIMIT:
    case OG_NOTICE_SKIPPED:
    case OG_NOTICE_SKIPPED_AT_LIMIT:
        sender->load_time = notice->time;
        sender->failure_kind = notice->kind;
        replace_text(&sender->failure, notice->text);
        break;
    case OG_NOTICE_WARNS:
        OG_PUSH(table->warnings, og_copy(notice->text));
        break;
    case OG_NOTICE_RUNS:
        take_program(notice->numbers[0] ? process_at(table, notice->numbers[0], notice->time)
                                        : add_process(table, 0),
                     notice);
        break;
    case OG_NOTICE_EXEC_FAILED:
        replace_text(&sender->program, NULL);
        break;
    case OG_NOTICE_FORKS:
    case OG_NOTICE_FORKED:
        table->pending_forks += notice->kind == OG_NOTICE_FORKS ? 1 : -1;
        break;
    case OG_NOTICE_KILLS:
        take_signal(table, (uint32_t)(sender - table->processes.items), notice);
        break;
    default:
        break;
    }
}

/* By now the senders' own statuses are known. A process that nobody has reaped died when it got its
 * signal, for all that can be known. */
void og_settle_endings(const og_process_table *table)
{
    OG_EACH (each, table->processes) {
        if (each->sender == OG_NONE)
            continue;
        if (each->is_reaped && WIFSIGNALED(each->status))
            note_death(table, each, WTERMSIG(each->status), each->end_time);
        else if (!each->is_reaped && has_died_unseen(table, each))
            note_death(table, each, each->signal, each->signal_time);
    }
}

bool og_has_left_recorder(const og_followed_process *process)
{
    return process->program && process->exec_time > process->load_time;
}

void og_process_table_free(og_process_table *table)
{
    OG_EACH (each, table->processes)
        OG_FREE(each->program, each->failure);
    OG_FREE(table->processes.items, table->latest.items);
    og_strings_free(&table->journals);
    og_strings_free(&table->warnings);
    og_id_map_free(&table->pids);
}
