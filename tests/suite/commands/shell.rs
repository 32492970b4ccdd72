//! Scripts, run as a user's shell would run them.

use std::path::Path;
use std::{env, fs};

use assert_cmd::Command;

use crate::support::{pourjudge, repository};

/// The binary under test.
pub fn binary() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_pourjudge"))
}

/// Bash running `script` in `folder`, with `pourjudge` on the path.
pub fn bash(folder: &Path, script: &str) -> Command {
    let mut command = Command::new("bash");
    for (name, value) in pourjudge().get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let tools = binary().parent().unwrap().display();
    command
        .args(["-e", "-c", script])
        .env("PATH", format!("{tools}:{}", env::var("PATH").unwrap()))
        .current_dir(folder);
    command
}

/// Copies a file or folder of the repository to `target`.
pub fn copy(source: &str, target: &Path) {
    fs::create_dir_all(target.parent().unwrap()).unwrap();
    let mut command = Command::new("cp");
    command.arg("-R").arg(repository(source)).arg(target);
    command.assert().success();
}

/// The Python that has the package whose command is `tool`, which may be in a virtual environment.
pub fn python_with(tool: &str) -> Command {
    let tool = fs::canonicalize(which::which(tool).unwrap()).unwrap();
    let beside = Some(tool.with_file_name("python3")).filter(|python| python.exists());
    Command::new(beside.unwrap_or("python3".into()))
}
