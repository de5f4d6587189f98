// The data that src/format/report/html.c puts into the page, and that src/explore/answers.c sends to it.
// Only tsc reads this file.

/**
 * @typedef {{id: number, kind: string, label: string, task: string, work_ns: number,
 *   process?: number, critical: boolean} & Record<string, string | number | boolean>} GraphNode
 * @typedef {{source: number, target: number, kind: string, critical: boolean}} Link
 * @typedef {{svg: string | null, nodes: GraphNode[], links: Link[], reach?: string[]}} Picture
 *   `reach` is as in src/view/fold/reach.h, with each row as a hexadecimal number
 * @typedef {{before: Set<number>, after: Set<number>, hasBeforeOutside: boolean, hasAfterOutside: boolean}} Relations
 * @typedef {[number, number, number, number]} View the part of a picture that is shown, as a viewBox
 */

/**
 * What a link is about.
 * @typedef {object} Subject
 * @property {number} id its index among a level's landings
 * @property {number} member the node of the whole graph
 * @property {string} [name] with a short path
 * @property {number} [site] of the line that the link names
 * @property {number} [process] if the link is about all of that
 * @typedef {(subject: Subject, query: Query | null) => void} Follow goes to a subject, and marks the query's matches
 */

/**
 * What a node stands for.
 * @typedef {object} Contents
 * @property {number[]} rows among the constructs
 * @property {string[]} [tasks] those of its tasks that a finding or a gain names
 * @property {[number, number][]} [processes] ranges, each without its end
 */

/**
 * Flame graphs that share their frames. Frame 0 is the root, and frame 1 is the first of `frames`.
 * @typedef {object} Flames
 * @property {string[]} names
 * @property {[number, number][]} frames the caller, which is an earlier frame, and the name
 * @property {{samples?: number, times: [number, number, number?][]}[]} graphs
 *   each time is a frame, its own nanoseconds, and those of its callees that are left out
 */

/**
 * A frame in one flame graph. `start` and the times are in nanoseconds. A bundle stands for callees that
 * are too narrow to draw.
 * @typedef {{name: string, caller: Box | null, callees: Box[], depth: number, start: number, own: number,
 *   total: number, isLeftOut: boolean, isBundle?: boolean}} Box
 */

/**
 * @typedef {Picture & {name: string, note?: string, contents: Contents[], flames?: Flames, shows_creation?: boolean,
 *   sites: {text: string, is_inner: boolean, nodes: number[]}[], landings: ([number, boolean] | null)[]}} Level
 *   a landing is the node that holds a subject, and whether it shows that and not much else
 * @typedef {{name: string, full_name?: string} & Record<string, number>} Row
 * @typedef {Row & {place: string, module: string}} FunctionRow
 * @typedef {{name: string, kind: string, runs: number, work_ns: number, span_share: number,
 *   imbalance?: number, full_name?: string}} Region
 * @typedef {{name: string, place?: string}} Call
 * @typedef {{call: Call, for_call?: Call, wait_ns: number, process: number,
 *   for_process?: number}} MpiWait
 * @typedef {{name: string, place: string, message: string, source?: string}} Finding
 * @typedef {{producer: string, tasks: number, depth: number, threads: number,
 *   work_ns: number, span_ns: number, elapsed_ns: number, parallelism: number, busy_threads: number,
 *   span_caveats: string[], constructs: Row[], phases: Row[], regions: Region[], notes: string[],
 *   findings: Finding[], thread_time: Record<string, number>,
 *   device_ns?: number, streams?: number, lacks_waits?: boolean, samples_only?: boolean,
 *   pthreads?: number, part?: string, parallelism_note?: string,
 *   unfinished?: {message: string}[], waiting?: {message: string}[], stop_verdict?: string,
 *   stop_groups?: {message: string}[],
 *   messages: number, collectives: number, slowest_process?: number,
 *   efficiency?: Record<string, number>, processes: Record<string, number>[],
 *   mpi_waits?: MpiWait[], functions?: FunctionRow[],
 *   gains: {name: string, gain_ns: number}[], predicted: {cores: number, speedup: number}[]}} Stats
 * @typedef {{name: string, is_stream: boolean, working: number[], waiting: number[]}} Lane
 * @typedef {{path: string, selection: string[], stats: Stats, recovered: boolean, levels: Level[], lengths: number[],
 *   closeups: Level[], view: string, ranks?: (number | null)[], max_rows: number,
 *   row_counts: Record<string, number>, subjects: Record<string, (Subject | null)[]>,
 *   is_served?: boolean, process_count: number, has_one_thread_each: boolean,
 *   shares_cores?: boolean, is_plain?: boolean, thread_time_words: Record<string, string>,
 *   slowest?: {name: string, work_ns: number, mean_ns: number},
 *   warnings: {code: string, message: string, help: string[]}[], running: number[],
 *   ready: number[], lanes: Lane[], flames?: Flames, matrix?: Matrix}} Data
 *   the explorer's levels have only their names; `ranks` is empty if each process has its number as its rank
 */

/**
 * @typedef {object} Matrix
 * @property {number} pairs of ranks that have messages
 * @property {number} block how many processes a cell stands for, on each side
 * @property {number[]} [ranks] by process, if those differ
 * @property {[number, number, number, number, number | null, number | null][]} cells the blocks that send and
 *   receive, the count, the bytes, and the waiting of receivers and of senders; null where that is unknown
 */

/**
 * Something to look for in the graph.
 * @typedef {object} Query
 * @property {(node: GraphNode, level: Level) => boolean} holds
 * @property {(node: GraphNode) => boolean} isPlain whether a node that holds it also shows it
 * @property {Terms} terms the same for the explorer's server
 * @property {boolean} [needsServer] to find a match that is folded
 */

/**
 * @typedef {Record<string, string | number>} Terms
 * @typedef {{level: string, steps: string, node: number}} Address in the explorer; `node` is the chosen one, or -1
 * @typedef {{node: number} | {steps: string}} Goal a node of this scene, or another scene
 */

/**
 * What the explorer can do with a node.
 * @typedef {object} Handle
 * @property {boolean} opens
 * @property {boolean} opens_in_place
 * @property {boolean} is_new whether it has just come out of a group
 * @property {string} [fold] its name for --open, which takes the place of the node's own
 * @property {number} [site] of its code
 */

/**
 * @typedef {Level & {trail: {title: string, steps: string}[], handles: Handle[],
 *   is_in_place: boolean, focus?: number, process?: number}} Scene
 * @typedef {{first: {name: string, member?: number}[], count: number}} Neighbours outside a scene
 * @typedef {{from_ns: number, to_ns: number}} TimeWindow
 * @typedef {{row: number, start_ns: number, end_ns: number, task: string, name: string, wait?: string,
 *   command?: string, process?: number}} Slice
 * @typedef {{lanes: (Lane & {first_row: number, rows: number})[], slices?: Slice[]}} Lanes
 * @typedef {{file: string, line: number, first_line?: number, lines?: string[]}} Code
 */

/**
 * The server's answers, by path.
 * @typedef {{sheet: Scene, search: {count: number, nodes: number[], goal?: Goal}, origin: {goal?: Goal},
 *   running: {goal?: Goal}, member: {goal?: Goal}, neighbours: {before: Neighbours, after: Neighbours},
 *   lanes: Lanes, code: Code}} Answers
 */

export {};
