//! The other judges, where they are installed.

use std::path::{Path, PathBuf};

use crate::bench::{Bench, succeed};

fn find(peer: &str, install: &str) -> Option<PathBuf> {
    which::which(peer)
        .inspect_err(|_| println!("  {peer} is left out; `{install}` brings it"))
        .ok()
}

/// Runs oj on a folder of tests. Its checker is `true`, the cheapest that it could have.
pub fn oj(bench: &Bench) -> Option<impl Fn(&str, &Path)> {
    let oj = find("oj", "pip install online-judge-tools setuptools")?;
    // A fresh answer in its cache keeps it from asking the network for updates.
    let fresh = r#"{"time": 1e12, "version": "0.0"}"#;
    let cache = format!(r#"{{"online-judge-tools": {fresh}, "online-judge-api-client": {fresh}}}"#);
    bench.write("cache/online-judge-tools/pypi.json", cache);
    Some(move |tests: &str, program: &Path| {
        let arguments =
            format!("test -d {tests} --judge-command /bin/true --gnu-time /bin/false -c");
        succeed(bench.command(&oj, &arguments).arg(program));
    })
}

/// Runs tabox on each input, and checks no output.
pub fn tabox(bench: &Bench) -> Option<impl Fn(&[PathBuf], &Path)> {
    let tabox = find("tabox", "cargo install tabox --features binary")?;
    Some(move |inputs: &[PathBuf], program: &Path| {
        let folder = bench.path("").display().to_string();
        for input in inputs {
            let limits = "--json --time-limit=1 --memory-limit=64 --stdout=/dev/null";
            let arguments = format!(
                "{limits} --mount={folder} --working-directory={folder} --stdin={}",
                input.display()
            );
            let output = bench
                .command(&tabox, &arguments)
                .arg(program)
                .output()
                .unwrap();
            let facts = String::from_utf8_lossy(&output.stderr);
            assert!(facts.contains(r#""ExitCode":0"#), "{output:?}");
        }
    })
}
