//! Everything that can be asked of a judge about one problem.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::plans::{Entry, Event, Listener, StoredTests, Streamed};
use super::referee::Referees;
use super::runner::{Runner, Solver};
use super::runtimes::Runtimes;
use super::schedule::{self, Job};
use super::trial::Purpose;
use super::{Judge, Tool, Workers};
use crate::language::{BuildError, Identity, Profile, Program};
use crate::model::{Data, Provenance, Ruling, Source, SubmissionResult, TestResult};
use crate::problem::{Problem, Protocol, Test, Validator};

/// A judge at work on one problem.
pub struct Session<'a> {
    pub(super) judge: &'a Judge,
    pub(super) problem: &'a Problem,
    pub(super) workers: Workers,
    pub(super) referees: Referees,
    pub(super) runtimes: Runtimes,
    /// Whether submissions get a working folder.
    pub(super) uses_files: bool,
    /// What submissions are built for.
    pub(super) profile: Profile,
}

impl<'a> Session<'a> {
    pub(super) fn new(judge: &'a Judge, problem: &'a Problem) -> Self {
        let io = &problem.io;
        Self {
            judge,
            problem,
            workers: judge.workers.clone(),
            referees: Referees::default(),
            runtimes: Runtimes::default(),
            // Zeroing needs a second run to be harmless, and a second dialogue is a second guess.
            profile: match problem.interactor {
                Some(_) => Profile::Plain,
                None => Profile::Graded,
            },
            uses_files: io.input_file.is_some()
                || io.output_file.is_some()
                || io.may_write_files
                || problem.tests.iter().any(|test| !test.files.is_empty()),
        }
    }

    /// This session with one worker, for a caller that runs several searches at once.
    pub(crate) fn on_one_worker(self) -> Self {
        Self {
            workers: Workers::one(),
            ..self
        }
    }

    /// This session, building submissions for something other than a grade.
    pub(crate) fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// The problem.
    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    /// Judges sources or entries on the problem's tests, and returns their results in the same order.
    pub fn judge_all(
        &self,
        entries: Vec<impl Into<Entry> + Send>,
        all_tests: bool,
    ) -> Vec<SubmissionResult> {
        let mut results = vec![None; entries.len()];
        self.judge(entries.into_iter().map(Into::into), all_tests, |event| {
            if let Event::Finished { entry, result } = event {
                results[entry] = Some(result);
            }
            ControlFlow::Continue(())
        });
        results.into_iter().flatten().collect()
    }

    /// Builds and judges `entries` in parallel, until they are done or `on_event` breaks off.
    ///
    /// With `all_tests`, it also runs tests that can no longer change a verdict or score.
    pub fn judge(
        &self,
        entries: impl Iterator<Item = Entry> + Send,
        all_tests: bool,
        on_event: impl FnMut(Event<'_>) -> ControlFlow<()> + Send,
    ) {
        self.judge.builder.expect(entries.size_hint().0);
        let listener = Listener::new(on_event);
        let entries = entries.enumerate().take_while(|_| !listener.has_stopped());
        schedule::run(self, entries, Purpose::Grade, |(number, entry)| {
            StoredTests::prepare(self, number, entry, all_tests, &listener)
        });
    }

    /// Judges `program` on `tests` in parallel, until they end or `on_result` breaks off.
    ///
    /// Results arrive in the order of `tests`. Native programs start warm here, where they could
    /// run code before their runs are forked, so this is for searches and never for grades.
    pub fn stream(
        &self,
        program: &Program,
        tests: impl Iterator<Item = Test> + Send,
        on_result: impl FnMut(Test, TestResult) -> ControlFlow<()> + Send,
    ) {
        let plan = std::iter::once(Streamed::new(tests, on_result));
        schedule::run(self, plan, Purpose::Search, |plan| {
            Some(Job::new(program.clone(), plan))
        });
    }

    /// Builds a submission, with the files that the problem adds to it.
    pub fn build(&self, source: &Source) -> Result<Program, Ruling> {
        let admission = &self.problem.admission;
        let source = &*self.in_preferred_language(source);
        if admission.is_open() {
            return self
                .build_as_is(source, self.profile)
                .map_err(|error| error.ruling());
        }
        let identity = self
            .judge
            .builder
            .identify(source)
            .map_err(|error| error.ruling())?;
        let admitted = admission.admit(source, identity.language.as_deref())?;
        self.build_as_is(&admitted, self.profile)
            .map_err(|error| error.ruling())
    }

    /// The language and compiler that a submission gets on this problem. Nothing is built.
    pub fn identify(&self, source: &Source) -> Result<Identity, BuildError> {
        (self.judge.builder).identify(&self.in_preferred_language(source))
    }

    /// The language of a submission and what its grade rests on, unless it cannot be identified.
    pub(crate) fn provenance(&self, source: &Source) -> (Option<String>, Option<Provenance>) {
        let Ok(identity) = self.identify(source) else {
            return (None, None);
        };
        let provenance = source.hash().ok().map(|hash| Provenance {
            source_hash: hash.to_string(),
            compiler: identity.compiler,
            limits: self.problem.limits,
        });
        (identity.language, provenance)
    }

    fn in_preferred_language<'s>(&self, source: &'s Source) -> Cow<'s, Source> {
        let (builder, preferred) = (&self.judge.builder, &self.problem.admission.preferred);
        let restated = || {
            let own = builder.catalog().choose_in(source).ok()?.language?;
            let restated = Source {
                language: Some(preferred.get(&own)?.clone()),
                ..source.clone()
            };
            builder.identify(&restated).is_ok().then_some(restated)
        };
        let is_open = source.language.is_none() && !preferred.is_empty();
        (is_open.then(restated).flatten()).map_or(Cow::Borrowed(source), Cow::Owned)
    }

    pub(super) fn build_as_is(
        &self,
        source: &Source,
        profile: Profile,
    ) -> Result<Program, BuildError> {
        self.judge
            .builder
            .build(source, profile, &self.problem.private_paths)
    }

    /// A way to judge `program` one test at a time, each in a fresh, cold run.
    pub fn runner(&self, program: &Program) -> Runner<'_> {
        Runner::new(self, program.clone(), Purpose::Confirm, None)
    }

    /// A way to get the outputs of `program`, under the limits of a submission.
    pub fn solver(&self, program: &Program) -> Solver<'_> {
        Solver(Runner::new(self, program.clone(), Purpose::Answer, None))
    }

    /// Judges a saved output.
    pub fn check(&self, test: &Test, output: &Data) -> Ruling {
        self.referees
            .lend(|referee| referee.check_saved(self, test, output))
    }

    /// Builds one of the problem's own programs, such as a generator. A failure is `JE`.
    pub fn tool(&self, source: &Source) -> Result<Tool, Ruling> {
        Tool::build(self, source, Profile::Plain)
    }

    /// Builds a checker or an interactor.
    pub(super) fn checker(&self, checker: &Validator) -> Result<Tool, Ruling> {
        let profile = match checker.protocol {
            Protocol::Testlib => Profile::Checker,
            // No runtime crashes with 42 or 43.
            Protocol::Icpc => Profile::Plain,
        };
        Tool::build(self, &checker.source, profile)
    }
}

/// A panic in one worker is already on its way up, so the others need not add their own.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
