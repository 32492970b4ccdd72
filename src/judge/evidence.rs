//! Adds to a failure what the checker has not said already: the test, the output, and what to try.

use std::fs::File;
use std::io;

use super::executor::{Executor, Purpose};
use crate::check;
use crate::language::Symptoms;
use crate::model::{Cause, Detail, NamedFile, Ruling, excerpt};
use crate::problem::{ExitCode, Test};
use crate::sandbox::{Exit, Run};

/// How many of a test's files a failure shows.
const SHOWN_FILES: usize = 4;

impl Executor<'_> {
    pub fn add_evidence(&self, ruling: &mut Ruling, test: &Test, run: &Run, output: Option<&File>) {
        // A sanitizer lets a run go on after some faults.
        let is_checked = self.purpose == Purpose::Explain;
        if !ruling.verdict.is_failure() && !is_checked {
            return;
        }
        let stderr = excerpt::both_ends(&run.stderr);
        if is_checked || run.facts.exit != Exit::Code(0) && run.facts.exceeded.is_none() {
            ruling.detail_mut().fault = self.program.fault(&stderr);
        }
        if is_checked {
            // What a limit suggests is a guess, which a finding replaces.
            ruling.detail_mut().hint = None;
        }
        // A unit test's output is its driver's word on how it went.
        let output = output.filter(|_| !test.kind().is_unit_test());
        let output = output.map(|file| excerpt::head(file, excerpt::SHOWN));
        // The hints on exit codes suppose the usual one.
        let wants_zero = matches!(
            self.context.problem.exit_code_for(test),
            ExitCode::Exactly(0)
        );
        let symptoms = Symptoms {
            cause: ruling
                .cause
                .filter(|&it| it != Cause::ExitCode || wants_zero),
            messages: &stderr,
            output: output.as_deref(),
            has_files: Some(self.uses_files()),
        };
        if let Some(hint) = self
            .unused_file(test)
            .or_else(|| self.program.hint(symptoms))
        {
            ruling.advise(hint);
        }

        let detail = ruling.detail_mut();
        self.add_test(detail, test);
        detail.output = (detail.output.take().or(output)).filter(|text| !text.is_empty());
        let shown = excerpt::tail(&run.stderr, 2 * excerpt::SHOWN);
        detail.stderr = Some(self.program.tidy(&shown)).filter(|text| !text.trim().is_empty());
    }

    /// The hint for a program that does not name a file which stands in for a standard stream.
    fn unused_file(&self, test: &Test) -> Option<String> {
        if let Some(file) = self
            .program
            .answer_to(&test.name, self.context.problem.tests.len() == 1)
        {
            let hint = "Name each answer after its test, as in `1.ans` for `secret/1`.";
            return file.is_none().then(|| hint.to_owned());
        }
        let io = &self.context.problem.io;
        let streams = [
            ("Read the input from", &io.input_file, "standard input"),
            ("Write the output to", &io.output_file, "standard output"),
        ];
        let hints = Vec::from_iter(streams.iter().filter_map(|(verb, name, stream)| {
            let name = name.as_ref()?;
            // The name may be put together, as in `problem + ".in"`.
            let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
            let endings = ["\"", "'", "}", "%s"].map(|before| format!("{before}{extension}"));
            let mut spellings = endings
                .iter()
                .filter(|_| !extension.is_empty())
                .chain([name]);
            spellings
                .all(|it| self.program.never_mentions(it))
                .then_some(())?;
            Some(format!(
                "{verb} the file `{name}`: this problem does not use {stream}."
            ))
        }));
        (!hints.is_empty()).then(|| hints.join(" "))
    }

    /// Adds what it takes to repeat `test`, and its answer.
    fn add_test(&self, detail: &mut Detail, test: &Test) {
        let problem = self.context.problem;
        detail.args = test.args().to_vec();
        let mut files = Vec::from_iter(problem.files_for(test));
        files.retain(|it| !test.kind().is_unit_test() || !test.files.contains(it));
        // Of a large folder that all tests share, the arguments say which files matter.
        let is_named = |file: &&NamedFile| test.args().iter().any(|it| file.path == **it);
        if files.len() > SHOWN_FILES && files.iter().any(is_named) {
            files.retain(|file| is_named(file) || test.files.contains(file));
        }
        for file in files.into_iter().take(SHOWN_FILES) {
            let start = (file.data.open()).and_then(|it| excerpt::start(it, excerpt::SHOWN));
            let name = file.path.display().to_string();
            detail.files.insert(name, start.unwrap_or_default());
        }
        if detail.input.is_none() {
            let input = check::input(problem, test).ok();
            detail.input =
                input.map(|input| excerpt::start(input, excerpt::SHOWN).unwrap_or_default());
        }
        if problem.package.has_staff_view && problem.interactor.is_some() {
            let log = test
                .interaction()
                .and_then(|it| excerpt::start(it.open().ok()?, excerpt::SHOWN).ok());
            detail.interaction = Some(log.unwrap_or_default());
        }
        if self.purpose == Purpose::Grade && detail.paths.is_none() {
            let mut start = io::Cursor::new([0; excerpt::SHOWN + 1]);
            // It fails once the buffer is full.
            let _ = check::write_answer(problem, test, &mut start);
            let start = &start.get_ref()[..start.position() as usize];
            let answer = excerpt::start(start, excerpt::SHOWN).ok();
            detail.answer = answer.filter(|it| !it.is_empty());
        }
    }
}
