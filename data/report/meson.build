# bundle/report.js is made from the modules here by scripts/bundle-report, and committed. A test
# holds it to them.
report_page = custom_target('report-page',
  input: files('report.css', 'report.html', 'bundle/report.js'),
  output: 'report_page.c',
  command: [find_program('../../scripts/embed'), '@INPUT@'],
  capture: true,
)
