//! Compiles the fork server, which pourjudge carries as data and puts into submissions.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const SOURCE: &str = "src/sandbox/fork_server/lib.rs";

fn main() {
    // `include_dir!` does not tell Cargo what it read.
    for path in ["src/sandbox/fork_server", "problems", "reference"] {
        println!("cargo::rerun-if-changed={path}");
    }
    compile("fork_server.o", &["--crate-type=lib", "--emit=obj"]);
    compile(
        "fork_server.so",
        &[
            "--crate-type=cdylib",
            "--cfg=library",
            "-Clink-arg=-nostdlib",
            // A runtime may unload it while a resumed thread has yet to leave its code.
            "-Clink-arg=-Wl,-z,nodelete",
            "-Cstrip=symbols",
        ],
    );
}

fn compile(output: &str, flags: &[&str]) {
    let variable = |name| env::var(name).expect("Cargo sets it");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .args([
            SOURCE,
            "--crate-name=fork_server",
            "--edition=2024",
            "--target",
            &variable("TARGET"),
        ])
        .args(["-Copt-level=3", "-Cpanic=abort", "-Ccodegen-units=1"])
        .args(flags)
        .arg("-o")
        .arg(PathBuf::from(variable("OUT_DIR")).join(output));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let status = rustc.status().expect("rustc runs");
    assert!(status.success(), "{SOURCE} does not compile");
}
