//! `completions` and `man`, which describe the command line itself.

use std::fs;
use std::path::PathBuf;

use super::{Failure, Status, terminal};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge completions bash > ~/.local/share/bash-completion/completions/pourjudge
  pourjudge completions fish > ~/.config/fish/completions/pourjudge.fish")]
pub struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn completions(args: CompletionsArgs, mut command: clap::Command) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "pourjudge", &mut script);
    terminal::stream(|out| out.write_all(&script))?;
    Ok(Status::Success)
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge man | man -l -
  pourjudge man --out ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The folder for the pages of all commands
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn man(args: ManArgs, command: clap::Command) -> Result<Status, Failure> {
    match args.out {
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(|error| Failure::file("write to", &folder, error))?,
        None => terminal::stream(|out| clap_mangen::Man::new(command).render(out))?,
    }
    Ok(Status::Success)
}
