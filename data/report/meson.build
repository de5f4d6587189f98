# A page that opens from disk cannot import files, so the modules become one.
# Each comes after those that it imports.
report_script = custom_target('report-script',
  input: files(
    'dom.js',
    'words.js',
    'camera.js',
    'gestures.js',
    'paths.js',
    'pane.js',
    'keys.js',
    'details.js',
    'queries.js',
    'graph.js',
    'findings.js',
    'ranks.js',
    'tables.js',
    'plot.js',
    'charts.js',
    'main.js',
  ),
  output: 'report.js',
  command: [find_program('sed'), '/^import /d', '@INPUT@'],
  capture: true,
)

report_page = custom_target('report-page',
  input: [files('report.css', 'report.html'), report_script],
  output: 'report_page.c',
  command: [find_program('../../scripts/embed'), '@INPUT@'],
  capture: true,
)
