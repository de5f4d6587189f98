#include "analysis/recorder_cost.h"
#include "format/stats/sections.h"

#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "format/stats/cells.h"
#include "format/stats/source_lines.h"

enum {
    MAX_OTHERS_SHOWN = 3
};

og_time_parts og_parts_of_thread_time(const og_analysis *analysis)
{
    const og_dag *dag = analysis->stats->dag;
    const og_usage *usage = &dag->usage;
    const char *imbalance = "idle with no task ready";
    if (dag->lacks_waits)
        imbalance = "between tasks: idle, or in the runtime";
    else if (dag->has_pthreads && !dag->intervals.count)
        imbalance = "waiting at barriers";
    return (og_time_parts){{
        {"work_ns", "working", analysis->traced_work_ns},
        {"mpi_ns", "in MPI", usage->in_mpi_ns},
        {"lock_wait_ns", "waiting for locks", usage->for_locks_ns},
        {"condition_wait_ns", "waiting at conditions, futures or semaphores",
         usage->for_conditions_ns},
        {"device_wait_ns", "waiting for devices", usage->for_devices_ns},
        {"serial_ns",
         dag->has_pthreads || dag->has_child_processes
             ? "idle: not started, ended, or waiting for another to end"
             : "idle outside any team",
         usage->rest.serial_ns},
        {"imbalance_ns", imbalance, usage->rest.imbalance_ns},
        {"runtime_ns", "in the runtime: scheduling tasks, or starting and ending teams",
         usage->rest.runtime_ns},
        {"elsewhere_ns", "on other parts of the run", usage->rest.elsewhere_ns},
    }};
}

static bool has_location(const og_names *names, uint32_t site)
{
    return og_site_at(names, site).file != OG_NONE;
}

char *og_location_of_finding(const og_analysis *analysis, const og_finding *finding)
{
    const og_names *names = &analysis->stats->dag->names;
    if (!has_location(names, finding->site))
        return og_copy(finding->name);
    og_writer location = {0};
    og_put_construct(&location, names, finding->site);
    return og_take_text(&location);
}

/* How many of the finding's other constructs are more than other callers of an earlier one. */
static size_t count_other_places(const og_names *names, const og_finding *finding)
{
    og_id_map places = {0};
    size_t count = 0;
    og_id_map_add(&places, og_place_key_of(names, finding->site));
    OG_EACH (site, finding->other_sites)
        count += og_id_map_add(&places, og_place_key_of(names, *site)) ||
                 !og_site_at(names, *site).callers;
    og_id_map_free(&places);
    return count;
}

/* "solve.c:40 from main.c:12 and 2 other callers". */
static void put_heading(og_writer *out, const og_analysis *analysis, const og_finding *finding)
{
    const og_names *names = &analysis->stats->dag->names;
    const size_t other_places = count_other_places(names, finding);
    char *location = og_location_of_finding(analysis, finding);
    og_writer name = {0};
    og_put(&name, location);
    const og_site site = og_site_at(names, finding->site);
    if (site.file != OG_NONE && og_has_fixed_label(&site))
        og_put_instance(&name, names, finding->site);
    if (site.file != OG_NONE && !other_places)
        og_put_telling_callers(&name, names, finding->site);
    og_put_name(out, names, og_writer_text(&name));
    og_writer_finish(&name);
    free(location);
    if (other_places && has_location(names, finding->site))
        og_put_counted(out, " and ", other_places, "other place");
    else if (finding->other_sites.count && has_location(names, finding->site))
        og_put_counted(out, " and ", finding->other_sites.count, "other caller");
}

char *og_describe_finding(const og_analysis *analysis, const og_finding *finding)
{
    const og_names *names = &analysis->stats->dag->names;
    og_writer text = {0};
    put_heading(&text, analysis, finding);
    og_put_text_after(&text, ": ", finding->evidence, OG_TEXT_TERMINAL);
    og_put_heaviest(&text, finding->kind == OG_SERIAL_STRETCH ? ", " : "; the work is ", names,
                    &finding->heaviest);
    og_put_format(&text, ". %s to gain %s (%s)%s%s", finding->cure,
                  og_duration(finding->gain_ns).text,
                  og_percent(finding->gain_ns, analysis->advice->findings.whole_ns).text,
                  finding->overlaps ? " on top of the other changes" : "",
                  finding->may_be_unsafe ? "; only you know whether that is safe" : "");
    if (finding->cores)
        og_put_format(&text, ". The gain needs %s cores, and the run had %s",
                      og_grouped(finding->cores).text,
                      og_grouped(og_cores_of_run(analysis->stats->dag)).text);
    og_put(&text, ".");
    return og_take_text(&text);
}

void og_put_finding(og_writer *out, const og_analysis *analysis, const og_finding *finding)
{
    char *text = og_describe_finding(analysis, finding);
    og_put_wrapped(out, "*", text);
    free(text);
}

static char *source_line_of(const og_analysis *analysis, const og_finding *finding)
{
    if (!analysis->source_folder)
        return NULL;
    return og_read_source_line(analysis->source_folder, &analysis->stats->dag->names,
                               finding->site);
}

static void note_missing_source(og_strings *notes, const og_analysis *analysis)
{
    const og_names *names = &analysis->stats->dag->names;
    OG_EACH (finding, analysis->advice->findings.list) {
        const uint32_t number = og_site_at(names, finding->site).line;
        char *line = source_line_of(analysis, finding);
        if (!line && analysis->source_folder && number) {
            og_strings_add(notes,
                           "Line %u of %s is not below %s; give --source the folder that the "
                           "program was built from.",
                           number, og_file_of(names, finding->site), analysis->source_folder);
            return;
        }
        free(line);
    }
}

/* The recorder keeps these by place, and so cannot tell one lock from many. */
static void note_uncontended_lock(og_strings *notes, const og_stats *stats)
{
    const og_uncontended *longest = stats->uncontended.items;
    if (!longest || longest->held_ns <= OG_MAX(stats->span_ns, stats->held_ns))
        return;
    char *place = og_name_of_site(&stats->dag->names, longest->site, OG_UNNAMED_LOCKS);
    og_strings_add(notes,
                   "Locks are taken at %.200s %s time%s with nobody waiting, and held for about "
                   "%s. The speed-ups ignore these locks. If they are all the same lock, the run "
                   "cannot be shorter than that time.",
                   og_short_place(&stats->dag->names, place), og_grouped(longest->count).text,
                   og_plural(longest->count), og_duration(longest->held_ns).text);
    free(place);
}

/* Where the threads are busy, only less work makes the run shorter. */
static void note_heaviest_work(og_strings *notes, const og_analysis *analysis)
{
    const og_names *names = &analysis->stats->dag->names;
    const og_heaviest heaviest = og_heaviest_of(&analysis->advice->heaviest, names, OG_IN_RUN, 0);
    if (!heaviest.count || heaviest.ns < analysis->stats->work_ns / 2)
        return;
    og_writer text = {0};
    og_put_heaviest(&text, "The work is ", names, &heaviest);
    og_put(&text, ". ");
    og_put_what_if_faster(&text, names, heaviest.functions[0]);
    og_put(&text, " tells the gain if that function were twice as fast.");
    OG_PUSH(*notes, og_take_text(&text));
}

static void note_recorder(og_strings *notes, const og_analysis *analysis)
{
    const og_dag *dag = analysis->stats->dag;
    const og_recorder_cost cost = og_cost_of_recorder(dag, &analysis->diagnosis->facts);
    if (!og_is_notable_cost(&cost, dag))
        return;
    og_strings_add(notes,
                   "The recorder itself took %s %s%s, %s of the run%s. The elapsed time, the work "
                   "and the span include that time; the gains and the functions do not.",
                   cost.is_estimated ? "roughly" : "about", og_duration(cost.busiest_ns).text,
                   dag->usage.threads == 1 ? "" : " of a thread",
                   og_percent(cost.busiest_ns, dag->usage.elapsed_ns).text,
                   cost.is_estimated ? ", going by the number of events" : "");
}

static og_strings list_notes(const og_analysis *analysis, bool names_functions)
{
    const og_stats *stats = analysis->stats;
    const og_findings *findings = &analysis->advice->findings;
    const og_diagnosis *diagnosis = analysis->diagnosis;
    og_strings notes = {0};
    if (diagnosis->facts.samples_machine) {
        og_strings_add(&notes,
                       "This trace has samples of a whole machine, not the graph of a program, so "
                       "there is no work, span, speed-up or advice. Its %s event%s about %s. Trace "
                       "the program with otter-graph record.",
                       og_grouped(diagnosis->facts.events).text,
                       og_one_or_many(diagnosis->facts.events, " is", "s are"),
                       og_text_or(diagnosis->facts.contents, "nothing"));
        return notes;
    }
    note_recorder(&notes, analysis);
    if (stats->dag->verdict.kind == OG_DEADLOCK)
        og_strings_add(&notes, "The run ends in a deadlock, so there is no advice on its speed.");
    else if (og_stands_still(stats))
        og_strings_add(&notes, "No thread did any work in the window, so there is no advice on "
                               "speed. If the job hangs, record it without --to and end it while "
                               "it is recorded: stats then says who waits for whom.");
    else if (stats->dag->lacks_waits)
        og_strings_add(
            &notes,
            "The trace has no waits, so it gives no critical path, prediction or advice. %s",
            stats->tasks ? "See the table, --view tree, --view constructs and the timelines."
                         : "Its tasks have no ids, so there is no tree, and the table counts the "
                           "slices in which they ran.");
    else if (stats->dag->usage.threads == 1 && (stats->tasks || stats->regions) &&
             !analysis->threads && !findings->list.count)
        og_strings_add(&notes, "The run had only one thread, so there is no other to keep busy; "
                               "--threads 8 gives the findings for eight threads.");
    else if (!findings->list.count && !stats->dag->lacks_links)
        og_strings_add(&notes, "otter-graph found no change that would shorten the run by 5%%.");
    if (names_functions && !findings->list.count && stats->dag->verdict.kind != OG_DEADLOCK)
        note_heaviest_work(&notes, analysis);
    OG_EACH (note, findings->notes)
        og_strings_add(&notes, "%s", *note);
    if (og_is_simulated_in_shards(stats->dag) && !stats->dag->lacks_waits)
        og_strings_add(
            &notes,
            "The gains and speed-ups are estimates: the analysers simulate each rank on a clock of "
            "its own, so an analysis on a single node may give slightly different figures.");
    char *clocks = og_describe_clocks(&stats->dag->axis);
    if (clocks)
        OG_PUSH(notes, clocks);
    if (og_has_fault(diagnosis, OG_DEPENDENCES_NOT_RECORDED))
        og_strings_add(&notes, "Tasks have dependences that the trace lacks. Waiting for them "
                               "counts as time in the runtime, and the gains may be too large.");
    else if (diagnosis->losses || diagnosis->incomplete_tasks)
        og_strings_add(&notes, "The trace is incomplete, so the figures and findings describe only "
                               "the part that was recorded.");
    if (diagnosis->facts.blind_spots && !stats->dag->lacks_waits)
        og_strings_add(&notes, "This trace cannot show %s; otter-graph record can.",
                       diagnosis->facts.blind_spots);
    if (diagnosis->facts.unsampled)
        og_strings_add(&notes, "Some or all time is in no function, for lack of samples: %s.",
                       diagnosis->facts.unsampled);
    if (og_has_fault(diagnosis, OG_MISSING_PROGRAM))
        og_strings_add(&notes,
                       "Some source lines are unknown, because %s. Put the build that ran back in "
                       "its place to get them.",
                       diagnosis->faults[OG_MISSING_PROGRAM].places.items[0]);
    note_uncontended_lock(&notes, stats);
    note_missing_source(&notes, analysis);
    return notes;
}

og_strings og_list_notes(const og_analysis *analysis)
{
    return list_notes(analysis, true);
}

og_strings og_list_notes_for_caption(const og_analysis *analysis)
{
    return list_notes(analysis, false);
}

static void put_thread_time(og_writer *out, const og_analysis *analysis)
{
    const og_usage *usage = &analysis->stats->dag->usage;
    const og_time_parts parts = og_parts_of_thread_time(analysis);
    const uint64_t all = usage->elapsed_ns * usage->threads;
    const char *lead = "thread time";
    for (const og_time_part *part = parts.each; part < parts.each + OG_COUNT(parts.each); part++) {
        if (part != parts.each && part->ns <= all / 200)
            continue;
        og_put_format(out, "%-12s%4s %s\n", lead, og_percent(part->ns, all).text, part->words);
        lead = "";
    }
    if (usage->rest.blocked_ns > all / 200)
        og_put_format(out, "%-12s%4s asleep or in I/O (included in working)\n", lead,
                      og_percent(usage->rest.blocked_ns, all).text);
    if (usage->rest.preempted_ns > all / 200)
        og_put_format(out, "%-12s%4s ready to run but without a core (included above)\n", lead,
                      og_percent(usage->rest.preempted_ns, all).text);
}

/* A few lines under a finding that stands for several constructs. */
static void put_others(og_writer *out, const og_names *names, const og_finding *finding)
{
    og_writer text = {0};
    size_t count = 0;
    OG_EACH (site, finding->other_sites) {
        if (!has_location(names, *site) || count++ >= MAX_OTHERS_SHOWN)
            continue;
        char *name = og_name_of_site(names, *site, "");
        og_put(&text, count == 1 ? "Also at " : ", ");
        og_put_name(&text, names, name);
        free(name);
    }
    if (count > MAX_OTHERS_SHOWN)
        og_put_format(&text, "; --json lists all %s", og_grouped(count).text);
    if (count) {
        og_put(&text, ".");
        og_put_wrapped(out, " ", og_writer_text(&text));
    }
    og_writer_finish(&text);
}

void og_put_findings(og_writer *out, const og_analysis *analysis, uint64_t count, const char *noun)
{
    const og_findings *findings = &analysis->advice->findings;
    if (!findings->list.count)
        return;
    og_put(out, "\nWhat to change");
    if (count)
        og_put_counted(out, ", on ", count, noun);
    og_put(out, ":\n");
    OG_EACH (finding, findings->list) {
        og_put_finding(out, analysis, finding);
        char *line = source_line_of(analysis, finding);
        if (line)
            og_put_format(out, "%8u | %s\n",
                          og_site_at(&analysis->stats->dag->names, finding->site).line, line);
        free(line);
        put_others(out, &analysis->stats->dag->names, finding);
    }
}

void og_put_notes(og_writer *out, const og_analysis *analysis)
{
    og_writer sentence = {0};
    og_strings notes = og_list_notes(analysis);
    if (notes.count)
        og_put(out, "\n");
    OG_EACH (note, notes) {
        sentence.count = 0;
        og_put_text(&sentence, *note, OG_TEXT_TERMINAL);
        og_put_wrapped(out, "-", og_writer_text(&sentence));
    }
    og_strings_free(&notes);
    og_writer_finish(&sentence);
}

void og_put_findings_text(og_writer *out, const og_analysis *analysis)
{
    const og_usage *usage = &analysis->stats->dag->usage;
    og_put_format(out, "elapsed      %s", og_duration(usage->elapsed_ns).text);
    og_put_counted(out, " on ", usage->threads, "thread");
    og_put_format(out, ", %.2f of them busy on average\n",
                  og_ratio(analysis->traced_work_ns, usage->elapsed_ns));
    put_thread_time(out, analysis);
    OG_EACH (what_if, analysis->what_ifs) {
        og_put_text_after(out, "what if      ", *what_if, OG_TEXT_TERMINAL);
        og_put(out, "\n");
    }
    if (analysis->what_ifs.count)
        og_put_format(out, "would take   %s; the figures below describe that run\n",
                      og_duration(og_supposed_elapsed_ns(analysis)).text);
    og_put_findings(out, analysis, analysis->threads, "thread");
    og_put_notes(out, analysis);
}

static void put_others_json(og_json *json, const og_names *names, const og_finding *finding)
{
    if (count_other_places(names, finding))
        og_json_number(json, "other_places", count_other_places(names, finding));
    og_json_open(json, "others", '[');
    OG_EACH (site, finding->other_sites) {
        if (*site == OG_NONE)
            continue;
        og_json_open(json, NULL, '{');
        og_json_location(json, "place", names, *site);
        og_put_callers_json(json, names, *site);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

void og_put_finding_json(og_json *json, const og_analysis *analysis, const og_finding *finding)
{
    char *location = og_location_of_finding(analysis, finding);
    const og_names *names = &analysis->stats->dag->names;
    char *message = og_describe_finding(analysis, finding);
    char *line = source_line_of(analysis, finding);
    og_json_open(json, NULL, '{');
    og_json_text(json, "kind", og_finding_kind_names[finding->kind]);
    og_json_text(json, "place", location);
    og_put_callers_json(json, names, finding->site);
    og_json_number(json, "gain_ns", finding->gain_ns);
    og_json_text(json, "name", finding->name);
    og_json_number(json, "count", finding->count);
    og_json_number(json, "time_ns", finding->time_ns);
    if (finding->other_sites.count)
        put_others_json(json, names, finding);
    if (finding->cores)
        og_json_number(json, "cores", finding->cores);
    og_put_heaviest_json(json, &analysis->stats->dag->names, &finding->heaviest);
    og_json_text(json, "message", message);
    if (line)
        og_json_text(json, "source", line);
    og_json_close(json, '}');
    OG_FREE(location, message, line);
}

void og_put_thread_time_words(og_json *json, const og_analysis *analysis)
{
    const og_time_parts parts = og_parts_of_thread_time(analysis);
    og_json_open(json, "thread_time_words", '{');
    for (size_t i = 0; i < OG_COUNT(parts.each); i++)
        og_json_text(json, parts.each[i].key, parts.each[i].words);
    og_json_close(json, '}');
}

void og_put_findings_json(og_json *json, const og_analysis *analysis)
{
    const og_dag *dag = analysis->stats->dag;
    const og_time_parts parts = og_parts_of_thread_time(analysis);
    og_json_open(json, "thread_time", '{');
    /* The last part, the time spent elsewhere, exists only if a part of the run is selected. */
    for (size_t i = 0; i + !dag->is_narrowed < OG_COUNT(parts.each); i++)
        og_json_number(json, parts.each[i].key, parts.each[i].ns);
    if (!analysis->diagnosis->facts.blind_spots)
        og_json_number(json, "preempted_ns", dag->usage.rest.preempted_ns);
    if (analysis->diagnosis->facts.records_threads)
        og_json_number(json, "blocked_ns", dag->usage.rest.blocked_ns);
    og_json_close(json, '}');
    const og_recorder_cost recorder = og_cost_of_recorder(dag, &analysis->diagnosis->facts);
    if (recorder.busiest_ns)
        og_json_number(json, "recorder_ns", recorder.busiest_ns);
    /* Findings are not shortened. Their parts have a bounded length, and a cut would remove the
     * advice. */
    const size_t max_text_length = json->max_text_length;
    json->max_text_length = 0;
    og_json_open(json, "findings", '[');
    OG_EACH (finding, analysis->advice->findings.list)
        og_put_finding_json(json, analysis, finding);
    og_json_close(json, ']');
    og_strings notes = og_list_notes(analysis);
    og_json_strings(json, "notes", &notes);
    og_strings_free(&notes);
    json->max_text_length = max_text_length;
}
