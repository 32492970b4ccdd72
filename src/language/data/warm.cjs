// Starts JavaScript programs warm: node --require warm.cjs PROGRAM. Node.js looks for the program
// only once this has returned, which it does in each fork.
"use strict";

const fs = require("fs");

// The socket on which each run gets its command line: words that end in NUL, and one more byte.
const ARGUMENTS = 4;
const START_SERVER = 40;
const message = Buffer.allocUnsafe(128 << 10);

// A run's standard streams are files, as the server's are, so they can be set up beforehand.
for (const name of ["readline", "string_decoder", "util", "events"]) require(name);
void process.stdin;
console.log("%s", 1, [1.5]);
console.error(fs.readFileSync(0, "utf8"));

// V8 would seed `Math.random` alike in each fork. This is the generator sfc32, seeded at its first use.
const state = new Uint32Array(4);
let isSeeded = false;

/** @returns {number} 32 random bits */
function next() {
    const sum = (state[0] + state[1] + state[3]++) >>> 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return sum;
}

Math.random = function random() {
    if (!isSeeded) {
        const source = fs.openSync("/dev/urandom", "r");
        fs.readSync(source, state);
        fs.closeSync(source);
        isSeeded = true;
    }
    return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
};

// Freeing the heap piece by piece takes a tenth of a short run. A module may yet fail by a pending `await`.
/** @type {NodeJS.EventEmitter & { _exiting?: boolean, reallyExit?: (code: number) => void }} */
const events = process;
const emit = events.emit;
events.emit = function (event, ...values) {
    const hadListeners = emit.call(this, event, ...values);
    const isDone = event === "exit" && events._exiting && !hadListeners && process.mainModule;
    if (isDone && values[0] === 0) events.reallyExit?.(0);
    return hadListeners;
};

process.execArgv.splice(process.execArgv.indexOf("--require"), 2);
delete require.cache[__filename];

try {
    process.dlopen({ exports: {} }, `${__dirname}/fork_server.so`);
} catch {
    // The library's constructor has done its work by the time it proves not to be an addon.
}
process.kill(process.pid, START_SERVER);
const length = fs.readSync(ARGUMENTS, message, 0, message.length, null);
process.argv.push(...message.toString("utf8", 0, length).split("\0").slice(1, -1));
fs.closeSync(ARGUMENTS);
