//! `pourjudge stress`.

use std::path::PathBuf;
use std::time::Duration;

use pourjudge::archive::read_program;
use pourjudge::commands::stress::{Stress, stress};
use pourjudge::judge::RandomTests;
use pourjudge::problem::parse_time;

use super::flags::SeedFlag;
use super::search::SearchArgs;
use super::{Failure, Status};

/// Try a program on generated inputs, and shrink the first that fails
///
/// A jug problem draws its own inputs, most of them of the hard kinds. Any other problem needs a
/// generator and a trusted solution, from its problem.toml or from the flags.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge stress pour-water solution.cpp --for 30s
  pourjudge stress my-tests/ fast.cpp --generator gen.py --solution slow.py --save my-tests/")]
pub struct Args {
    /// How long to try inputs, such as 30s or 5min
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time, default_value = "10s")]
    duration: Duration,
    /// Draw no capacity above N (jug problems)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(conflicts_with = "generator")]
    up_to: Option<u32>,
    /// A program that prints a legal input for the seed that is its argument
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// A solution whose answers are trusted
    #[arg(long, value_name = "PROGRAM")]
    solution: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let options = Stress {
        duration: args.duration,
        seed: args.seed.seed.unwrap_or_else(RandomTests::fresh_seed),
        up_to: args.up_to,
    };
    args.search.run(|judge, mut problem, source, watch| {
        if let Some(path) = &args.generator {
            problem.generator = Some(read_program(path)?);
        }
        if let Some(path) = &args.solution {
            problem.solution = Some(read_program(path)?);
        }
        if args.up_to.is_some() && problem.generator.is_some() {
            return Err(Failure::new("--up-to cannot bound a generator's inputs"));
        }
        Ok(stress(judge, problem, source, options, watch)?)
    })
}
