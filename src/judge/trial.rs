//! One run of a submission on one test, from its input to a ruling with evidence.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use super::stage::{self, Folder, Pending, Run, Script, Stage, StageError};
use super::verdict::{Allowed, Doubt};
use super::{Session, interaction};
use crate::check;
use crate::language::{Profile, Program};
use crate::model::{Cause, Ruling, Verdict, excerpt};
use crate::problem::{Test, Validator};
use crate::sandbox::{self, Facts, WarmStart};

/// What runs are for, which decides who may start warm and whether outputs are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Interpreters start warm.
    Grade,
    /// Native programs do too.
    Search,
    /// Every run is cold.
    Confirm,
    /// Every run is cold, and its output is wanted as it is.
    Answer,
}

impl Purpose {
    pub fn allows(self, start: WarmStart) -> bool {
        self == Self::Search || self == Self::Grade && start == WarmStart::Interpreter
    }
}

/// A submission on a problem.
#[derive(Clone)]
pub struct Trial<'a> {
    pub session: &'a Session<'a>,
    pub program: Program,
    pub allowed: Allowed,
    pub purpose: Purpose,
}

/// A run that is under way.
pub enum Started<'a> {
    Batch {
        pending: Pending,
        stdout: File,
    },
    /// An interactive run starts only when it is waited for.
    Interactive(&'a Validator),
}

/// A run that has ended, and what it earns if it stands.
pub struct Outcome {
    pub facts: Facts,
    pub ruling: Ruling,
    /// What the program wrote, unless that went to an interactor.
    pub output: Option<File>,
    /// How long the interactor computed or waited for a core.
    pub peer_time: Duration,
    /// Whether it failed a dialogue. It may have known that, and ended so as to be repeated.
    pub lost_dialogue: bool,
}

impl<'a> Trial<'a> {
    /// How its cold runs are set up.
    pub fn cold_script(&self) -> Script {
        let (session, problem) = (self.session, self.session.problem);
        let folder = if problem.io.output_file.is_some() || problem.io.may_write_files {
            let quota = problem.limits.output_bytes;
            Folder::Writable { quota }
        } else if session.uses_files {
            Folder::ReadOnly
        } else {
            Folder::None
        };
        let launch = self.program.cold(&problem.limits);
        Script {
            folder,
            // A search is to expose a program that depends on its addresses, and a grade to repeat.
            fixed_addresses: session.profile != Profile::Search,
            ..Script::new(session, launch, self.allowed.bounds(1))
        }
    }

    pub fn start(&self, stage: &mut Stage, test: &Test) -> Result<Started<'a>, StageError> {
        let problem = self.session.problem;
        if self.session.uses_files {
            stage.clear_folder()?;
            for file in &test.files {
                stage.place(&file.path, file.data.open()?)?;
            }
        }
        if let Some(interactor) = &problem.interactor {
            return Ok(Started::Interactive(interactor));
        }
        let input = check::input(problem, test)?;
        let stdin = match &problem.io.input_file {
            Some(name) => stage
                .place(name, input)
                .and_then(|()| stage::input_file(io::empty())),
            None => stage::input_file(input),
        }?;
        let stdout = sandbox::memory_file()?;
        let pending = stage.start(&test.handling.args, stdin.as_fd(), stdout.as_fd())?;
        Ok(Started::Batch { pending, stdout })
    }

    pub fn finish(
        &self,
        stage: &mut Stage,
        test: &Test,
        started: Started<'_>,
    ) -> Result<Outcome, StageError> {
        match started {
            Started::Batch { pending, stdout } => self.finish_batch(stage, test, pending, stdout),
            Started::Interactive(interactor) => (self.session.referees)
                .lend(|referee| interaction::converse(referee, interactor, self, stage, test)),
        }
    }

    fn finish_batch(
        &self,
        stage: &mut Stage,
        test: &Test,
        pending: Pending,
        stdout: File,
    ) -> Result<Outcome, StageError> {
        let run = stage.wait(pending)?;
        let output = match &self.session.problem.io.output_file {
            None => Ok(stdout),
            Some(name) => File::open(stage.folder()?.join(name)).map_err(|_| name),
        };
        let mut ruling = self.fault(&run).unwrap_or_else(|| match &output {
            Ok(_) if self.purpose == Purpose::Answer => Ruling::plain(Verdict::Accepted),
            Ok(output) => {
                (self.session.referees).lend(|referee| referee.check(self.session, test, output))
            }
            Err(name) => Ruling::failed(
                Cause::NoOutput,
                format!("The program did not write the file {name}."),
            ),
        });
        self.add_evidence(&mut ruling, test, &run, output.as_ref().ok());
        Ok(Outcome {
            facts: run.facts,
            ruling,
            output: output.ok(),
            peer_time: Duration::ZERO,
            lost_dialogue: false,
        })
    }

    /// The limit that the run broke, or its crash.
    pub fn fault(&self, run: &Run) -> Option<Ruling> {
        let diagnose = || self.program.explain(&self.stderr(run), false);
        self.allowed.fault(&run.facts, diagnose)
    }

    pub fn doubt(&self, outcome: &Outcome) -> Option<Doubt> {
        self.allowed
            .doubt(&outcome.facts, outcome.ruling.cause?, outcome.peer_time)
    }

    /// Adds to a failure what the checker has not said already.
    pub fn add_evidence(&self, ruling: &mut Ruling, test: &Test, run: &Run, output: Option<&File>) {
        if !ruling.verdict.is_failure() {
            return;
        }
        let stderr = self.stderr(run);
        let output = output.map(|file| excerpt::head(file, excerpt::SHOWN));
        let printed_nothing = output.as_deref().is_some_and(str::is_empty);
        let detail = ruling.detail_mut();
        if let Some(hint) = self.program.explain(&stderr, printed_nothing).hint {
            detail.hint = Some(hint);
        }
        if detail.input.is_none() {
            let input = check::input(self.session.problem, test).ok();
            detail.input =
                input.map(|input| excerpt::start(input, excerpt::SHOWN).unwrap_or_default());
        }
        detail.output = detail
            .output
            .take()
            .or(output)
            .filter(|text| !text.is_empty());
        let shown = self
            .program
            .tidy(&excerpt::tail(&run.stderr, 2 * excerpt::SHOWN));
        detail.stderr = Some(shown).filter(|text| !text.trim().is_empty());
    }

    fn stderr(&self, run: &Run) -> String {
        self.program.tidy(&excerpt::both_ends(&run.stderr))
    }
}
