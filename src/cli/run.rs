//! `pourjudge run`.

use super::{Failure, Status};

/// Build programs and judge them on a problem's tests
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge run pots solution.cpp")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`run` is not written yet"))
}
