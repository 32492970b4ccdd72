//! `pourjudge solve`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use pourjudge::commands::solve::trusted_answer;
use pourjudge::jugs::{Case, Rules};
use pourjudge::model::{MIB, SCHEMA};
use pourjudge::{problem, report};
use serde::Serialize;

use super::flags::{Format, JudgeFlags};
use super::{Failure, Status, terminal};

const LARGEST_INPUT: u64 = 256 * MIB;

/// Print the reference answer to an input
///
/// For a jug problem it is a shortest path. Other problems need a trusted solution.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 3 5 4 | pourjudge solve pots
  pourjudge solve pour-water cases.in --format json")]
pub struct Args {
    /// A path, a name in ./problems/, or a bundled problem
    problem: String,
    /// The input file; - is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    judge: JudgeFlags,
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    problem: &'a str,
    answer: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cases: Vec<Solved>,
}

#[derive(Serialize)]
struct Solved {
    #[serde(flatten)]
    case: Case,
    fewest_steps: Option<u32>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let problem = problem::open(&args.problem)?;
    let print_json = |answer: &[u8], cases| {
        let document = Document {
            schema: SCHEMA,
            problem: &problem.name,
            answer: &String::from_utf8_lossy(answer),
            cases,
        };
        terminal::stream(|out| report::json(&document, out))
    };
    let Some(rules) = problem.jug_rules() else {
        let Some(solution) = &problem.solution else {
            let name = &problem.name;
            let reason = format!("{name} is not a jug problem, and names no trusted solution");
            return Err(Failure::new(reason));
        };
        let input = read(&args.input)?.into();
        let answer = trusted_answer(&args.judge.judge()?, &problem, solution, input)?;
        match args.format {
            Format::Text => terminal::stream(|out| out.write_all(&answer))?,
            Format::Json => print_json(&answer, Vec::new())?,
        }
        return Ok(Status::Success);
    };
    let cases = rules
        .parse(&read(&args.input)?)
        .map_err(|error| Failure::new(format!("{}, {error}", name(&args.input))))?;
    match args.format {
        Format::Text => terminal::stream(|out| write_answers(rules, &cases, out))?,
        Format::Json => {
            let mut answer = Vec::new();
            write_answers(rules, &cases, &mut answer)?;
            let solved = cases.into_iter().map(|case| Solved {
                case,
                fewest_steps: rules.fewest_steps(case),
            });
            print_json(&answer, solved.collect())?;
        }
    }
    Ok(Status::Success)
}

fn write_answers(rules: &Rules, cases: &[Case], mut out: &mut dyn io::Write) -> io::Result<()> {
    (cases.iter()).try_for_each(|&case| rules.write_answer(case, &mut out))
}

fn name(input: &Path) -> String {
    match input == "-" {
        true => "standard input".into(),
        false => input.display().to_string(),
    }
}

fn read(input: &Path) -> Result<Vec<u8>, Failure> {
    let unreadable = |error| Failure::new(format!("cannot read {}: {error}", name(input)));
    let reader: Box<dyn Read> = if input != "-" {
        Box::new(File::open(input).map_err(unreadable)?)
    } else {
        if io::stdin().is_terminal() {
            terminal::note("type the input, then press Ctrl-D");
        }
        Box::new(io::stdin())
    };
    let mut bytes = Vec::new();
    let mut limited = reader.take(LARGEST_INPUT + 1);
    limited.read_to_end(&mut bytes).map_err(unreadable)?;
    match limited.limit() {
        0 => Err(unreadable(io::Error::other("it is over 256 MiB"))),
        _ => Ok(bytes),
    }
}
