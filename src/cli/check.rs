//! `pourjudge check`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use pourjudge::check::program;
use pourjudge::commands::check::check_saved;
use pourjudge::judge::Judge;
use pourjudge::model::{Data, Results, Ruling, Verdict};
use pourjudge::problem::{self, Checker, Problem, Protocol, Test};
use pourjudge::report::harmless;
use tempfile::NamedTempFile;

use super::flags::JudgeFlags;
use super::output::OutputFlags;
use super::{Failure, Status};

/// Judge a saved output, or a folder of them
#[derive(clap::Args)]
#[command(
    override_usage = "\
pourjudge check [OPTIONS] <PROBLEM> <INPUT> <OUTPUT> [ANSWER]
       pourjudge check --protocol testlib <PROBLEM> <INPUT> <OUTPUT> <ANSWER> [REPORT [-appes]]
       pourjudge check --protocol icpc <PROBLEM> <INPUT> <ANSWER> <FEEDBACK_DIR> < OUTPUT",
    after_help = "\
Examples:
  pourjudge check pots case.in case.out
  ./solution < case.in | pourjudge check pots case.in -
  pourjudge check pots inputs/ outputs/"
)]
pub struct Args {
    /// A path, a name in ./problems or a bundled problem
    problem: String,
    /// The input, the output and perhaps the answer; `-` is standard input. Given two folders, it
    /// holds X.out in the second against X.in in the first
    #[arg(value_name = "FILE", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    /// Act as another judge's checker, with its arguments and exit codes
    #[arg(long, value_enum, conflicts_with_all = ["format", "reports", "student_view"])]
    protocol: Option<Convention>,
    /// testlib's `-appes`, which asks for the report in XML.
    #[arg(short = 'a', hide = true, value_parser = ["ppes"], requires = "protocol")]
    appes: Option<String>,
    /// testlib's `--testset` and `--group`, which change nothing here.
    #[arg(long, alias = "group", hide = true, requires = "protocol")]
    testset: Vec<String>,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Convention {
    Testlib,
    Icpc,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let protocol = match args.protocol {
        Some(Convention::Testlib) => Protocol::Testlib,
        Some(Convention::Icpc) => Protocol::Icpc,
        None => {
            let files: Vec<_> = args.files.iter().map(PathBuf::as_path).collect();
            return args
                .output
                .deliver_programs(&args.problem, args.check(&files));
        }
    };
    // testlib would take the usual exit code of an error, 2, for a verdict.
    let verdict = args.answer(protocol).unwrap_or_else(|failure| {
        eprintln!("FAIL {}", harmless(&failure.to_string()));
        Verdict::JudgeError
    });
    Ok(Status::Protocol(program::exit_code(protocol, verdict) as u8))
}

impl Args {
    fn check(&self, files: &[&Path]) -> Result<Results, Failure> {
        let (input, output, answer) = match *files {
            [input, output] => (input, output, None),
            [input, output, answer] => (input, output, Some(answer)),
            _ => {
                return Err(Failure::new(
                    "give an input, an output and at most one answer",
                ));
            }
        };
        // Another judge's working folder may well hold its own package under the same name.
        let problem = match self.protocol.is_some() && problem::names().contains(&self.problem) {
            true => problem::open_named(&self.problem)?,
            false => problem::open(&self.problem)?,
        };
        let mut spool = Spool::default();
        let saved = match (input.is_dir(), output.is_dir(), answer) {
            (true, true, None) => problem::saved_outputs(input, output)?,
            (false, false, _) => {
                let test = Test {
                    answer: answer.map(|path| spool.data(path)).transpose()?,
                    ..Test::new(input.to_string_lossy(), spool.data(input)?)
                };
                vec![(test, Some(spool.data(output)?))]
            }
            _ => return Err(Failure::new("give files, or just two folders")),
        };
        let judge = self.judge_for(&problem)?;
        let name = output.to_string_lossy();
        Ok(check_saved(problem, &name, saved, judge.as_ref())?)
    }

    /// A judge, if a checker program has to be run. The built-in checkers work on any host.
    fn judge_for(&self, problem: &Problem) -> Result<Option<Judge>, Failure> {
        let runs_programs = matches!(problem.checker, Checker::Programs(_));
        runs_programs.then(|| self.judge.judge()).transpose()
    }

    /// Checks an output and leaves the message where `protocol` wants it.
    fn answer(&self, protocol: Protocol) -> Result<Verdict, Failure> {
        let (files, report) = match (protocol, &self.files[..]) {
            (Protocol::Icpc, [input, answer, feedback, ..]) => (
                vec![&**input, Path::new("-"), answer],
                Some(feedback.join("judgemessage.txt")),
            ),
            (Protocol::Testlib, files @ [_, _, ..]) if files.len() <= 4 => (
                files.iter().take(3).map(PathBuf::as_path).collect(),
                files.get(3).cloned(),
            ),
            _ => {
                return Err(Failure::new(
                    "wrong arguments; see `pourjudge check --help`",
                ));
            }
        };
        let Ruling {
            verdict, message, ..
        } = self.check(&files)?.submissions.remove(0).ruling;
        let message = harmless(&message);
        let (prefix, outcome) = program::testlib_words(verdict);
        let text = match self.appes {
            None => format!("{message}\n"),
            Some(_) => {
                let message = quick_xml::escape::escape(&*message);
                format!(
                    "<?xml version=\"1.0\" encoding=\"utf-8\"?><result outcome = \"{outcome}\">{message}</result>\n"
                )
            }
        };
        if let Some(path) = report {
            fs::write(&path, text).map_err(|error| Failure::file("write", &path, error))?;
        }
        if protocol == Protocol::Testlib {
            eprintln!("{prefix} {message}");
        }
        Ok(verdict)
    }
}

/// Copies of what can be read only once, since a failure is read again to explain it.
#[derive(Default)]
struct Spool {
    copies: Vec<NamedTempFile>,
    has_stdin: bool,
}

impl Spool {
    fn data(&mut self, path: &Path) -> Result<Data, Failure> {
        if path == "-" && std::mem::replace(&mut self.has_stdin, true) {
            return Err(Failure::new("only one file can be `-`, the standard input"));
        }
        if path != "-" && path.is_file() {
            return Ok(Data::File(path.to_owned()));
        }
        let mut copy = || {
            let mut copy = NamedTempFile::new()?;
            match path == "-" {
                true => io::copy(&mut io::stdin().lock(), copy.as_file_mut())?,
                false => io::copy(&mut File::open(path)?, copy.as_file_mut())?,
            };
            let data = Data::File(copy.path().to_owned());
            self.copies.push(copy);
            io::Result::Ok(data)
        };
        copy().map_err(|error| Failure::file("read", path, error))
    }
}
