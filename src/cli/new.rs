//! `pourjudge new`.

use super::{Failure, Status};

/// Start a problem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge new problems/sum")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`new` is not written yet"))
}
