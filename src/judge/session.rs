//! Everything that can be asked of a judge about one problem.

use std::fs::File;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::checker::Checkers;
use super::context::{Context, Detected, NeededModules};
use super::error::RunError;
use super::executor::{Executor, Purpose};
use super::host::Judge;
use super::pool::Pool;
use super::queue::{Queue, Schedule};
use super::runner::{AsTest, Runner, Solver};
use super::schedule::{Entry, Event, Listener, StoredTests, Streamed};
use super::tool::Tool;
use super::verdict::Allowed;
use crate::language::{BuildError, Identity, Profile, Program};
use crate::model::{Data, Ruling, Source, SubmissionResult, TestResult};
use crate::problem::{Problem, Test};
use crate::sandbox::input_file;

/// A judge at work on one problem.
pub struct Session<'a> {
    pub(crate) context: Context<'a>,
    pool: Pool,
    checkers: Arc<Checkers>,
}

/// The programs of a problem that are built and running, to be kept from one session to the next.
#[derive(Default)]
pub(crate) struct Helpers {
    checkers: Arc<Checkers>,
    needed_modules: Arc<NeededModules>,
}

impl<'a> Session<'a> {
    /// A session under the limits that `problem` has now, whether or not its time limit is derived.
    pub(crate) fn new(judge: &'a Judge, problem: &'a Problem) -> Self {
        Self {
            context: Context::new(judge, problem),
            pool: judge.pool.clone(),
            checkers: Arc::default(),
        }
    }

    /// This session with one worker, for a caller that is itself one of the pool's workers.
    pub(crate) fn on_one_worker(mut self) -> Self {
        self.pool = Pool::one();
        self
    }

    /// This session with the `helpers` of earlier ones on its problem, and with builds that leave
    /// nothing in the cache.
    pub(crate) fn in_a_stream(mut self, helpers: &Helpers) -> Self {
        self.checkers = Arc::clone(&helpers.checkers);
        self.context.needed_modules = Arc::clone(&helpers.needed_modules);
        self.context.builds_are_transient = true;
        self
    }

    /// This session, building submissions for something other than a grade.
    pub(crate) fn with_profile(mut self, profile: Profile) -> Self {
        self.context.profile = profile;
        self
    }

    /// This session with another time limit than the problem's.
    pub(crate) fn with_time_limit(mut self, time_ms: u64) -> Self {
        self.context.limits.time_ms = time_ms;
        self
    }

    /// The problem.
    pub fn problem(&self) -> &'a Problem {
        self.context.problem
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
        let load = |_, entry: Entry| Some((self.context.detect(&entry.source), entry.known));
        self.judge_each(entries, load, all_tests, on_event);
    }

    /// Like [`judge`](Self::judge), for items that a worker first has to `load`, by their number.
    /// That gives a submission with its known results, or nothing if the item needs no judging.
    pub(crate) fn judge_each<I: Iterator + Send>(
        &self,
        items: I,
        load: impl Fn(usize, I::Item) -> Option<(Detected, Vec<Option<TestResult>>)> + Sync,
        all_tests: bool,
        on_event: impl FnMut(Event<'_>) -> ControlFlow<()> + Send,
    ) {
        let (programs, _) = items.size_hint();
        self.context.judge.builder().expect(programs);
        if programs > 1 {
            self.context.inputs.keep();
        }
        let listener = Listener::new(on_event);
        let grader =
            |args: &[String], results: &str| self.checkers.grade(&self.context, args, results);
        let items = items.enumerate().take_while(|_| !listener.has_stopped());
        self.run(items, Purpose::Grade, |(number, item)| {
            let (submission, known) = load(number, item)?;
            let schedule = StoredTests::new(self.problem(), number, known, all_tests, &listener);
            schedule.graded_by(&grader).start(&self.context, submission)
        });
    }

    /// Judges `program` on `tests` in parallel, until they end or `on_result` breaks off.
    ///
    /// Results arrive in the order of `tests`. Native programs start warm here, where they could
    /// run code before their runs are forked, so this is for searches and never for grades.
    pub fn stream<T: AsTest>(
        &self,
        program: &Program,
        tests: impl Iterator<Item = T> + Send,
        on_result: impl FnMut(T, TestResult) -> ControlFlow<()> + Send,
    ) {
        let only = (program.clone(), Streamed::new(tests, on_result));
        self.run(std::iter::once(only), Purpose::Search, Some);
    }

    /// Has the pool turn each of `inputs` into a program with a schedule, and run its tests.
    fn run<I: Iterator + Send, S: Schedule<Task: AsTest>>(
        &self,
        inputs: I,
        purpose: Purpose,
        prepare: impl Fn(I::Item) -> Option<(Program, S)> + Sync,
    ) {
        self.pool.run(
            inputs,
            |input| prepare(input).map(|(program, schedule)| (program, Queue::new(schedule))),
            |(program, queue), core| {
                queue.guard(|| self.runner_for(program, purpose, core).drain(queue))
            },
        );
    }

    /// Builds a submission, with the files that the problem adds to it.
    pub fn build(&self, source: &Source) -> Result<Program, Ruling> {
        self.context
            .build_submission(&self.context.detect(source).plan?)
    }

    /// The language and compiler that a submission gets on this problem. Nothing is built.
    pub fn identify(&self, source: &Source) -> Result<Identity, BuildError> {
        let language = self.context.plan(source)?.language;
        self.context
            .judge
            .builder()
            .identity_of(language.as_deref())
    }

    /// A way to judge `program` one test at a time, each in a fresh, cold run.
    pub fn runner(&self, program: &Program) -> Runner<'_> {
        self.runner_for(program, Purpose::Confirm, None)
    }

    /// The same with the warm starts of [`stream`](Self::stream), and so never for grades.
    pub(crate) fn search_runner(&self, program: &Program) -> Runner<'_> {
        self.runner_for(program, Purpose::Search, None)
    }

    /// A way to get the outputs of `program`, under the limits of a submission.
    pub fn solver(&self, program: &Program) -> Solver<'_> {
        Solver(self.runner_for(program, Purpose::Answer, None))
    }

    fn runner_for(&self, program: &Program, purpose: Purpose, core: Option<usize>) -> Runner<'_> {
        Runner::new(self.executor(program, purpose), core)
    }

    pub(super) fn executor(&self, program: &Program, purpose: Purpose) -> Executor<'_> {
        Executor {
            context: &self.context,
            checkers: &self.checkers,
            program: program.clone(),
            allowed: Allowed {
                limits: self.context.limits,
                memory_allowance: program.memory_allowance,
            },
            purpose,
        }
    }

    /// Judges a saved output.
    pub fn check(&self, test: &Test, output: &Data) -> Ruling {
        let file = match output {
            Data::File(path) => File::open(path),
            Data::Bytes(bytes) => input_file(&**bytes),
        };
        match file {
            Ok(file) => self.checkers.check(&self.context, test, &file, &[]),
            Err(error) => RunError::from(error).into(),
        }
    }

    /// Builds one of the problem's own programs, such as a generator. A failure is `JE`.
    pub fn tool(&self, source: &Source) -> Result<Tool, Ruling> {
        Tool::build(&self.context, source, Profile::Tool)
    }
}
