//! `pourjudge exhaust`.

use super::{Failure, Status};

/// Try a program on every legal input, smallest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge exhaust pots solution.cpp --up-to 20")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`exhaust` is not written yet"))
}
