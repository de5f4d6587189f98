<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="otter-graph validate" tests="1" failures="1" errors="0">
    <testcase classname="otter-graph.validate" name="eztrace-ompt-taskgroup/eztrace_log.otf2">
      <failure type="unsupported-trace" message="no graph can be built from a trace of EZTrace's ompt module">eztrace-ompt-taskgroup/eztrace_log.otf2: invalid, 1 error: EZTrace ompt, 1 process, 4 threads, 82 events, 0 tasks&#10;error[unsupported-trace]: no graph can be built from a trace of EZTrace's ompt module&#10;  It records no waits and no ends of tasks, and gives several tasks one id.&#10;  help: use otter-graph record, or build with eztrace_cc and run eztrace -t openmp&#10;</failure>
    </testcase>
  </testsuite>
</testsuites>
