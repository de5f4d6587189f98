// The data that src/format/html.c puts into the page. Only tsc reads this file.

/**
 * @typedef {{id: number, kind: string, label: string, task: string, work_ns: number,
 *   process?: number, critical: boolean} & Record<string, string | number | boolean>} GraphNode
 * @typedef {{source: number, target: number, critical: boolean}} Link
 * @typedef {{svg: string | null, nodes: GraphNode[], links: Link[]}} Picture
 */

/**
 * What a node stands for.
 * @typedef {object} Contents
 * @property {number[]} rows among the constructs
 * @property {string[]} [tasks] those of its tasks that a finding or a gain names
 * @property {[number, number][]} [processes] ranges, each without its end
 */

/**
 * @typedef {Picture & {name: string, contents: Contents[]}} Level
 * @typedef {{name: string} & Record<string, number>} Row
 * @typedef {{name: string, kind: string, runs: number, work_ns: number, span_share: number,
 *   imbalance?: number}} Region
 * @typedef {{name: string, place?: string}} Call
 * @typedef {{call: Call, for_call?: Call, wait_ns: number, process: number,
 *   for_process: number}} MpiWait
 * @typedef {{name: string, place: string, message: string, source?: string}} Finding
 * @typedef {{producer: string, tasks: number, depth: number, threads: number,
 *   work_ns: number, span_ns: number, elapsed_ns: number, parallelism: number, speedup: number,
 *   span_caveats: string[], constructs: Row[], phases: Row[], regions: Region[], notes: string[],
 *   findings: Finding[], thread_time: Record<string, number>,
 *   device_ns?: number, streams?: number, lacks_waits?: boolean, samples_only?: boolean,
 *   part?: string, parallelism_note?: string,
 *   unfinished?: {message: string}[], waiting?: {message: string}[],
 *   messages: number, collectives: number, slowest_process?: number,
 *   efficiency?: Record<string, number>, processes: Record<string, number>[],
 *   mpi_waits?: MpiWait[],
 *   gains: {name: string, gain_ns: number}[], predicted: {cores: number, speedup: number}[]}} Stats
 * @typedef {{name: string, is_stream: boolean, working: number[], waiting: number[]}} Lane
 * @typedef {{path: string, selection: string[], stats: Stats, recovered: boolean, levels: Level[], lengths: number[],
 *   process_count: number, has_one_thread_each: boolean,
 *   slowest?: {name: string, work_ns: number, mean_ns: number},
 *   warnings: {code: string, message: string, help: string[]}[], running: number[],
 *   ready: number[], lanes: Lane[]}} Data
 */

/**
 * Something to look for in the graph.
 * @typedef {object} Query
 * @property {(node: GraphNode, contents: Contents) => boolean} holds
 * @property {(node: GraphNode) => boolean} isPlain whether a node that holds it also shows it
 */

export {};
