//! `pourjudge verify`.

use super::{Failure, Status};

/// Check problems' tests, checkers and example solutions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge verify problems/sum")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`verify` is not written yet"))
}
