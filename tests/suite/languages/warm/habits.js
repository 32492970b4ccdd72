// Says whether it was forked, and then does what its input names.
const fs = require("fs");
fs.writeSync(1, String(Math.random).includes("native") ? "cold\n" : "warm\n");

const depth = (n) => n && depth(n - 1) + 1;
const habits = {
  state: () => {
    console.log(globalThis.seen, fs.seen, process.argv.length, require.main === module, Object.keys(require.cache).length);
    globalThis.seen = fs.seen = true;
  },
  exit: () => (console.log("before"), process.exit(0), console.log("after")),
  exit_3: () => process.exit(3),
  exit_code: () => (process.exitCode = 2),
  exit_events: () => {
    process.on("beforeExit", () => console.log("before"));
    process.on("exit", (code) => console.log("exit", code));
  },
  late_exit_code: () => process.on("exit", () => (process.exitCode = 4)),
  late_promise: () => process.on("exit", () => Promise.resolve("late").then(console.log)),
  own_exit_event: () => (process.emit("exit", 0), console.log("goes on")),
  order: () => {
    setImmediate(() => {
      setTimeout(() => console.log("timer"));
      console.log("immediate");
    });
    Promise.resolve().then(() => console.log("promise"));
    process.nextTick(() => console.log("tick"));
  },
  timer_is_not_early: () => {
    const start = Date.now();
    setTimeout(() => console.log(Date.now() - start >= 29), 30);
  },
  unreferenced: () => setTimeout(() => console.log("never"), 99000).unref(),
  never_settles: () => new Promise(() => {}).then(() => console.log("never")),
  crash: () => null.length,
  crash_later: () => setTimeout(() => { throw new RangeError("later"); }),
  crash_rejection: () => Promise.reject(new Error("unhandled")),
  handler: () => {
    process.on("uncaughtException", (error) => console.log(error.message));
    throw new Error("handled");
  },
  deep: () => console.log(depth(100000)),
  garbage: () => {
    let kept = [];
    for (let n = 0; n < 2e6; n++) kept[n % 50000] = { n, text: "x" + n };
    console.log(kept.length);
  },
  optimised_loop: () => {
    let sum = 0;
    for (let n = 0; n < 3e7; n++) sum = (sum * 31 + n) % 1000003;
    console.log(sum);
  },
  thread_pool: () => fs.readFile(__filename, () => require("zlib").gzip("a", (_, bytes) => console.log(bytes.length))),
  dynamic_import: () => import("node:os").then((os) => console.log(JSON.stringify(os.EOL))),
  input_stream: () => process.stdin.on("data", (bytes) => console.log(bytes)).on("end", () => console.log("end")),
  input_lines: async () => {
    for await (const line of require("readline").createInterface({ input: process.stdin })) console.log(line);
  },
  input_again: () => console.log(fs.readFileSync("/dev/stdin", "utf8"), process.stdin.isTTY, process.stdout.isTTY),
  formats: () => console.log("%d é€", 1.5, new Map([[1n, [new Set("a")]]]), new Date(0), (1234.5).toLocaleString()),
  grouped: () => (console.count(), console.group("a"), console.table([1]), console.error("aside")),
  random: () => console.log(Math.random.name, Array.from({ length: 999 }, Math.random).every((it) => it >= 0 && it < 1)),
  starts_a_process: () => console.log(require("child_process").spawnSync("true").status),
  writes_a_file: () => fs.writeFile("made", "", (error) => console.log(Boolean(error))),
  endless: () => { for (;;); },
  cold_flood: () => Array.from({ length: 70 }, () => fs.writeSync(2, Buffer.alloc(1 << 20))),
  cold_signal: () => {
    const timer = setTimeout(() => {}, 5000);
    process.on("SIGUSR2", () => (console.log("caught"), clearTimeout(timer)));
    process.kill(process.pid, "SIGUSR2");
  },
  cold_exit_125: () => process.exit(125),
};

// Reading at a position leaves the input for the habit.
const name = Buffer.alloc(99);
habits[name.toString("utf8", 0, fs.readSync(0, name, 0, 99, 0)).trim()]();
