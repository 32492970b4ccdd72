//! What every test needs: the command, scratch files and the toolchains.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Makes a Python program fail unless it runs warm, in the process group of its fork server.
pub const ONLY_WARM_PYTHON: &str =
    "assert __import__('os').getpgid(0) != __import__('os').getpid()\n";

/// The build cache that the tests share, so that no test writes to the user's.
pub fn cache_home() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

/// The variables that keep a judge from the user's cache and settings.
pub fn own_homes() -> [(&'static str, PathBuf); 2] {
    [
        ("XDG_CACHE_HOME", cache_home()),
        ("XDG_CONFIG_HOME", cache_home().join("no-config")),
    ]
}

/// The `pourjudge` command.
pub fn pourjudge() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pourjudge"));
    command.envs(own_homes()).env_remove("GITHUB_STEP_SUMMARY");
    command
}

const RERUN: &str = "POURJUDGE_TEST_RERUN";

/// Whether this process was started by [`is_rerun_by`].
pub fn is_rerun() -> bool {
    std::env::var_os(RERUN).is_some()
}

/// Runs the current test again by `command`, and says whether this is that second run. That is how
/// a test of the library gets an environment of its own.
pub fn is_rerun_by(mut command: std::process::Command) -> bool {
    if is_rerun() {
        return true;
    }
    command.args(["--exact", std::thread::current().name().unwrap()]);
    let output = command.env(RERUN, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains(" 1 passed"), "{report}");
    false
}

/// Whether the toolchain for `source`, an example solution, is installed.
pub fn can_run(source: &Path) -> bool {
    match source.extension().unwrap().to_str().unwrap() {
        "c" | "rs" => true,
        "cpp" => installed("g++"),
        "py" => installed("python3"),
        "java" => installed("javac"),
        "go" => installed("go"),
        "js" | "mjs" => installed("node"),
        "sh" => installed("bash"),
        other => panic!("no toolchain is known for .{other}"),
    }
}

/// Runs `command` with `--format json` and returns its exit code and document.
pub fn json(command: &mut Command) -> (i32, Value) {
    let output = command.args(["--format", "json"]).output().unwrap();
    let document = serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
        panic!("{error}: {}", String::from_utf8_lossy(&output.stderr));
    });
    (output.status.code().unwrap(), document)
}

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Writes `content` to `path` under `folder`, making the folders on the way.
pub fn write(folder: &Path, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

/// Whether `program` is installed. If not, the test says that it is skipped, or fails where
/// `POURJUDGE_NO_SKIPS` is set.
pub fn installed(program: &str) -> bool {
    which::which(program).is_ok() || skip(&format!("{program} is not installed"))
}

/// Reports a skipped test and returns false, or fails where `POURJUDGE_NO_SKIPS` is set.
pub fn skip(reason: &str) -> bool {
    assert!(std::env::var_os("POURJUDGE_NO_SKIPS").is_none(), "{reason}");
    let test = std::thread::current().name().unwrap_or("").to_owned();
    // `eprintln!` would be swallowed with the rest of a passing test's output.
    let line = format!("skipped: {test}: {reason}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    false
}

/// A zip of `files`. A content that starts with `-> ` makes a link.
pub fn zip<N: AsRef<str>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for (name, content) in files {
        if let Some(target) = content.as_ref().strip_prefix(b"-> ") {
            let target = str::from_utf8(target).unwrap();
            writer.add_symlink(name.as_ref(), target, options).unwrap();
        } else {
            writer.start_file(name.as_ref(), options).unwrap();
            writer.write_all(content.as_ref()).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}
