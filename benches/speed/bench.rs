//! A scratch folder, and the means to time commands in it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Instant;

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use serde_json::Value;
use tempfile::TempDir;

/// A Pots solver in the style of a student's.
pub const SOLVER_CPP: &str = include_str!("../../reference/pots/accepted/bfs.cpp");
pub const SOLVER_C: &str = include_str!("../../reference/pots/accepted/bfs.c");
pub const SOLVER_PYTHON: &str = include_str!("../../reference/pots/accepted/bfs.py");

pub struct Bench {
    folder: TempDir,
    /// `POURJUDGE_BINARY` names another build to time, such as the static one.
    pub binary: PathBuf,
}

impl Bench {
    pub fn new() -> Self {
        let binary =
            env::var_os("POURJUDGE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_pourjudge").into());
        let bench = Self {
            folder: tempfile::tempdir().unwrap(),
            binary: fs::canonicalize(binary).unwrap(),
        };
        bench.compile("spawn.c", include_str!("spawn.c"), "-static");
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn remove(&self, folder: &str) {
        let _ = fs::remove_dir_all(self.path(folder));
    }

    /// `program` with the words of `arguments`, in the scratch folder.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.folder.path())
            // Cargo's library path would slow every dynamic program down.
            .env_remove("LD_LIBRARY_PATH")
            .env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    pub fn pourjudge(&self, arguments: &str) -> Command {
        self.command(&self.binary, arguments)
    }

    /// Compiles `source`, whose language `name` gives, into a binary named after it.
    pub fn compile(&self, name: &str, source: &str, flags: &str) -> PathBuf {
        let compiler = if name.ends_with(".c") { "cc" } else { "c++" };
        let binary = self.write(name, source).with_extension("");
        succeed(
            self.command(compiler, &format!("-O2 {name} {flags} -o"))
                .arg(&binary),
        );
        binary
    }

    /// Starts the program on each input and waits, with no sandbox and no checking. Says whether all exited with 0.
    pub fn try_spawn(&self, argv: &[impl AsRef<OsStr>], inputs: &[PathBuf]) -> bool {
        let mut command = self.command(self.path("spawn"), "");
        command
            .args(argv)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let list = String::from_iter(inputs.iter().map(|it| format!("{}\n", it.display())));
        child
            .stdin
            .take()
            .unwrap()
            .write_all(list.as_bytes())
            .unwrap();
        child.wait().unwrap().success()
    }

    pub fn bare_spawn(&self, argv: &[impl AsRef<OsStr>], inputs: &[PathBuf]) {
        assert!(self.try_spawn(argv, inputs));
    }

    /// Writes `count` random Pots inputs into `folder`.
    pub fn pots_tests(&self, folder: &str, count: usize) -> Vec<PathBuf> {
        let mut random = fastrand::Rng::with_seed(1);
        let test = |number| {
            let (a, b) = (random.u32(1..=100), random.u32(1..=100));
            self.write(
                &format!("{folder}/{number}.in"),
                format!("{a} {b} {}\n", random.u32(1..=a.max(b))),
            )
        };
        (0..count).map(test).collect()
    }

    /// The seconds and the peak MiB of pourjudge, by GNU time. The peak is that of its largest process.
    pub fn time_and_memory(&self, arguments: &str) -> (f64, f64) {
        let mut timed = self.command("time", "--format=%M --output=peak");
        let time = seconds(|| succeed(timed.arg(&self.binary).args(arguments.split_whitespace())));
        let peak: f64 = fs::read_to_string(self.path("peak"))
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        (time, peak / 1024.0)
    }
}

/// Runs a command that must exit with 0, which for pourjudge's judging means `AC`.
pub fn succeed(command: &mut Command) {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {output:?}");
}

/// The first submission in the results of a command.
pub fn submission(command: &mut Command) -> Value {
    let output = command.arg("--format=json").output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["submissions"][0].take()
}

/// Works `items` off on two threads.
pub fn on_two_cores<T: Send>(items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let worker = || std::iter::from_fn(|| items.lock().unwrap().next()).for_each(&work);
    std::thread::scope(|scope| {
        scope.spawn(worker);
        worker();
    });
}

/// Does `work` with all that it starts held to one core, where time on the clock is CPU time.
pub fn on_one_core<T>(work: impl FnOnce() -> T) -> T {
    let (allowed, mut one) = (sched_getaffinity(None).unwrap(), CpuSet::new());
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    let outcome = work();
    sched_setaffinity(None, &allowed).unwrap();
    outcome
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median of each figure over `rounds` rounds. A round takes all its figures one after
/// another, so that a slow spell of the machine falls on each alike.
pub fn medians<const N: usize>(rounds: usize, round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let mut all: Vec<_> = std::iter::repeat_with(round).take(rounds).collect();
    std::array::from_fn(|figure| {
        all.sort_by(|left, right| left[figure].total_cmp(&right[figure]));
        all[rounds / 2][figure]
    })
}

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our time over the other's.
    AtMost(f64),
    /// The other's time over ours.
    Faster(f64),
    None,
}

pub fn compare(work: &str, ours: f64, baseline: &str, theirs: f64, target: Target) {
    let (cost, gain) = (ours / theirs, theirs / ours);
    let mark = |met| if met { "met" } else { "MISSED" };
    let verdict = match target {
        Target::AtMost(most) => {
            format!("{cost:.2}× its time, target {most}× {}", mark(cost <= most))
        }
        Target::Faster(least) => {
            format!("{gain:.2}× faster, target {least}× {}", mark(gain >= least))
        }
        Target::None => format!("{cost:.2}× its time"),
    };
    let [ours, theirs] = [ours, theirs].map(|seconds| seconds * 1000.0);
    println!("  {work:<38} {ours:>10.3} ms   {baseline:<18} {theirs:>10.3} ms   {verdict}");
}

/// The first command of this name on `PATH`.
pub fn tool(name: &str) -> OsString {
    which::which(name)
        .unwrap_or_else(|_| panic!("{name} is not installed"))
        .into()
}

/// The real interpreter, since a version manager's shim would slow the baseline down.
pub fn python() -> PathBuf {
    let output = Command::new("python3")
        .args(["-c", "import sys; print(sys.executable)"])
        .output()
        .unwrap();
    Path::new(str::from_utf8(&output.stdout).unwrap().trim()).to_owned()
}
