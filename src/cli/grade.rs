//! `pourjudge grade`.

use super::{Failure, Status};

/// Grade a folder or zip of students
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge grade pots submissions.zip --out results")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`grade` is not written yet"))
}
