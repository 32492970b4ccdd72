// Reads the name of a part of the standard library, uses it, and prints `done`.
const assert = require("assert");
const { promisify } = require("util");

const parts = {
  memory: () => assert(process.memoryUsage().rss && process.memoryUsage.rss() && require("v8").getHeapStatistics()),
  usage: () => assert(process.cpuUsage() && process.resourceUsage() && process.uptime() && performance.now()),
  host: () => {
    const os = require("os");
    assert(os.totalmem() && os.freemem() && os.uptime() && os.hostname() && os.homedir() && os.tmpdir() && os.loadavg());
    assert(!os.availableParallelism || os.availableParallelism());
    os.setPriority(os.getPriority());
  },
  threads: () => new Promise((done, fail) => {
    const { Worker } = require("worker_threads");
    new Worker("require('worker_threads').parentPort.postMessage(1)", { eval: true }).on("message", done).on("error", fail);
  }),
  timers: () => require("timers/promises").setTimeout(1),
  secrets: () => promisify(require("crypto").pbkdf2)(require("crypto").randomUUID(), "salt", 1, 8, "sha256"),
  data: () => promisify(require("zlib").gzip)("x"),
  files: async () => assert.equal(await require("fs").promises.readFile("/dev/stdin", "utf8"), "files\n"),
  zones: () => assert.match(new Date(0).toLocaleTimeString("de", { timeZone: "Europe/Berlin" }), /^0?1:00/),
  signals: () => new Promise(done => {
    const waiting = setTimeout(() => {}, 5000);
    process.on("SIGUSR2", () => done(clearTimeout(waiting))).kill(process.pid, "SIGUSR2");
  }),
  code: () => assert(require("vm").runInNewContext("1") && new WebAssembly.Memory({ initial: 1 })),
  modules: () => require("module").builtinModules.filter(name => !/^_|wasi|sqlite|trace_events|inspector/.test(name)).forEach(name => require(name)),
};
Promise.resolve(parts[require("fs").readFileSync(0, "utf8").trim()]()).then(() => console.log("done"));
