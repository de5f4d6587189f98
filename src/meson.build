library_sources = files(
  'base/column.c',
  'base/diagnosis.c',
  'base/diagnostics.c',
  'base/files.c',
  'base/id_map.c',
  'base/igraph_calls.c',
  'base/memory.c',
  'base/names.c',
  'base/output_file.c',
  'base/parallel_text.c',
  'base/progress.c',
  'base/scratch.c',
  'base/text.c',
  'base/threads.c',
  'base/writer.c',
  'otf2/anchor.c',
  'otf2/decoder.c',
  'otf2/definition_reader.c',
  'otf2/definitions.c',
  'otf2/event_formats.c',
  'otf2/framing.c',
  'otf2/local_definitions.c',
  'otf2/location_reader.c',
  'otf2/nesting.c',
  'otf2/open_trace.c',
  'otf2/read_trace.c',
  'otf2/recordings.c',
  'otf2/references.c',
  'otf2/sources.c',
  'producer/otter.c',
  'producer/otter_slices.c',
  'producer/producer.c',
  'producer/records.c',
  'producer/translator.c',
  'paradigm/check_tasks.c',
  'paradigm/collect.c',
  'paradigm/collectives.c',
  'paradigm/communicators.c',
  'paradigm/draft.c',
  'paradigm/history.c',
  'paradigm/infer_waits.c',
  'paradigm/kinds.c',
  'paradigm/matching.c',
  'paradigm/messages.c',
  'paradigm/mpi_calls.c',
  'paradigm/mpi_reader.c',
  'paradigm/operations.c',
  'paradigm/paradigm.c',
  'paradigm/thread_reader.c',
  'store/build.c',
  'store/edges.c',
  'store/forest.c',
  'store/links.c',
  'store/store.c',
  'store/taskgroup_wait.c',
  'store/timeline.c',
  'store/walk.c',
  'store/walk_calls.c',
  'analysis/activity.c',
  'analysis/advice.c',
  'analysis/alignment.c',
  'analysis/compare.c',
  'analysis/constructs.c',
  'analysis/critical_path.c',
  'analysis/findings.c',
  'analysis/gains.c',
  'analysis/outline.c',
  'analysis/predict.c',
  'analysis/ranks.c',
  'analysis/script.c',
  'analysis/slices.c',
  'analysis/stats.c',
  'analysis/tables.c',
  'analysis/weights.c',
  'view/attributes.c',
  'view/collapse.c',
  'view/contract.c',
  'view/creation.c',
  'view/edges.c',
  'view/fold.c',
  'view/frames.c',
  'view/graph_attributes.c',
  'view/groups.c',
  'view/hierarchy.c',
  'view/labels.c',
  'view/repeats.c',
  'view/request.c',
  'view/select.c',
  'view/shapes.c',
  'view/topology.c',
  'view/view.c',
  'layout/boxes.c',
  'layout/graphviz.c',
  'layout/isolate.c',
  'layout/page.c',
  'format/cells.c',
  'format/comparison.c',
  'format/dot_frames.c',
  'format/format.c',
  'format/json.c',
  'format/processes.c',
  'format/stats_json.c',
  'format/stats_text.c',
  'format/stops.c',
  'format/style.c',
  'format/tasks_csv.c',
  'format/verdict.c',
  'format/yed.c',
  'app/convert.c',
  'app/measurement.c',
  'app/report.c',
  'app/run.c',
)

# Each line of these tables names its file, so that a new entry needs no line above.
foreach folder : ['producer', 'paradigm', 'format']
  named = []
  foreach word : import('fs').read(folder / folder + 's.inc').split('"')
    if word.endswith('.c') and word not in named
      named += word
      library_sources += files(folder / word)
    endif
  endforeach
endforeach

if libarchive.found()
  library_sources += files('otf2/unpack.c')
endif

library_sources += files('journal/finish.c', 'journal/journal.c')
if libdw.found()
  library_sources += files(
    'journal/archive.c',
    'journal/debug_info.c',
    'journal/definitions.c',
    'journal/events.c',
    'journal/fortran_lines.c',
    'journal/function_names.c',
    'journal/mpi_events.c',
    'journal/places.c',
    'journal/survey.c',
  )
endif

command_sources = files(
  'cli/batch.c',
  'cli/convert.c',
  'cli/convert_options.c',
  'cli/convert_trace.c',
  'cli/diff.c',
  'cli/inputs.c',
  'cli/launch.c',
  'cli/main.c',
  'cli/messages.c',
  'cli/no_trace.c',
  'cli/options.c',
  'cli/progress_line.c',
  'cli/record.c',
  'cli/single.c',
  'cli/stats.c',
  'cli/validate.c',
  'cli/workers.c',
)

recorder_sources = files(
  'record/events.c',
  'record/gomp_depend.c',
  'record/gomp_locks.c',
  'record/gomp_loops.c',
  'record/gomp_target.c',
  'record/gomp_tasks.c',
  'record/gomp_teams.c',
  'record/kernel_times.c',
  'record/letters.c',
  'record/lifetime.c',
  'record/modules.c',
  'record/mpi_library.c',
  'record/mpi_wrappers.c',
  'record/process.c',
  'record/runtime.c',
  'record/sites.c',
  'record/track.c',
  'record/wrapper.c',
)
if has_mpi
  recorder_sources += files('record/mpi_comms.c', 'record/mpi_operations.c', 'record/mpi_requests.c')
endif
if has_ompt
  recorder_sources += files('record/kmp.c', 'record/ompt.c')
endif

headers = include_directories('.')
libraries = [otf2, igraph, libarchive, cgraph, gvc, zlib, libdw, demangler, dependency('threads'),
  cc.find_library('m', required: false)]

report_page = custom_target('report-page',
  input: files('../data/report/report.css', '../data/report/report.html', '../data/report/report.js'),
  output: 'report_page.c',
  command: [find_program('../scripts/embed'), '@INPUT@'],
  capture: true,
)

library = declare_dependency(
  link_with: static_library('otter-graph', library_sources, report_page,
    include_directories: headers,
    dependencies: libraries,
  ),
  include_directories: headers,
  dependencies: libraries,
)
