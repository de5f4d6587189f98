#include "cli/record/process_table.h"

#include "base/text.h"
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
    OG_PUSH(table->processes,
            (og_followed_process){pid, .journal = OG_NONE, .parent_index = OG_NONE});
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

/* The last signal that the run may have sent to it. The members of a group are not known, so the
 * sender's descendants stand for them. */
static og_sent_signal last_signal_to(const og_process_table *table,
                                     const og_followed_process *process)
{
    og_sent_signal last = process->received;
    for (uint32_t i = process->parent_index; i != OG_NONE;
         i = table->processes.items[i].parent_index) {
        const og_sent_signal sent = table->processes.items[i].sent_to_group;
        const bool is_in_time =
            process->is_reaped ? sent.time <= process->end_time : sent.time >= process->load_time;
        if (sent.time > last.time && is_in_time)
            last = sent;
    }
    return last;
}

/* A pool ends its workers, and so does `timeout` its command. Only the second then fails. */
static bool was_sent_on_purpose(const og_process_table *table, const og_followed_process *process,
                                int signal)
{
    const og_sent_signal sent = last_signal_to(table, process);
    const og_followed_process *sender = &table->processes.items[sent.sender];
    return sent.number == signal && (!sender->is_reaped || sender->status == 0);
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

static void take_signal(og_process_table *table, og_followed_process *sender,
                        const og_notice *notice)
{
    const og_sent_signal sent = {(int)notice->numbers[1],
                                 (uint32_t)(sender - table->processes.items), notice->time};
    if (notice->numbers[0])
        process_at(table, notice->numbers[0], 0)->received = sent;
    else
        sender->sent_to_group = sent;
}

/* A parent is listed before its child, so the links make no cycle. */
static void take_parent(og_process_table *table, og_followed_process *child, uint64_t pid)
{
    const uint32_t index = *latest_with_pid(table, pid);
    child->parent = pid;
    if (index < (uint32_t)(child - table->processes.items))
        child->parent_index = index;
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
        take_parent(table, sender, notice->numbers[0]);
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
        take_signal(table, sender, notice);
        break;
    default:
        break;
    }
}

/* A process that has entered a user namespace can no longer say what it runs. */
static void note_silent_exec(og_followed_process *process, const og_journal_head *head)
{
    if ((head->ending != OG_REPLACED && head->ending != OG_HANDED_OVER) ||
        og_has_left_recorder(process))
        return;
    free(process->program);
    process->program = og_format("the program that %s went on to", head->program);
    process->exec_time = head->end_time;
}

/* By now the senders' own statuses are known. A process that nobody has reaped died when it got its
 * signal, for all that can be known. */
void og_settle_endings(const og_process_table *table)
{
    OG_EACH (each, table->processes) {
        og_journal_head head;
        if (!read_head_of(table, each, &head))
            continue;
        note_silent_exec(each, &head);
        const og_sent_signal sent = last_signal_to(table, each);
        if (each->is_reaped && WIFSIGNALED(each->status))
            note_death(table, each, WTERMSIG(each->status), each->end_time);
        else if (!each->is_reaped && sent.number && has_died_unseen(table, each))
            note_death(table, each, sent.number, sent.time);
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
