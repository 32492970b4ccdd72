//! Builds a submission for a problem, with what its runs need beside them.

use std::collections::{BTreeMap, HashSet};

use super::context::Context;
use super::precheck;
use crate::language::{BuildPlan, Program};
use crate::model::{Cause, NamedFile, Ruling, Source};
use crate::problem::{TestKind, is_test_file};

/// The flags with which `javac` stops once it has read the source: from JDK 9, and in JDK 8.
const PARSE_ONLY: [&str; 4] = [
    "-XDshould-stop.ifError=PARSE",
    "-XDshould-stop.ifNoError=PARSE",
    "-XDshouldStopPolicyIfError=PARSE",
    "-XDshouldStopPolicyIfNoError=PARSE",
];

impl Context<'_> {
    /// Builds a submission, which finds its own data files and the included ones where it runs.
    pub fn build_submission(&self, plan: &BuildPlan) -> Result<Program, Ruling> {
        precheck::require(self, plan)?;
        // A program may read such a file in place of standard input if it is there, as at home.
        let is_own_test = |file: &&NamedFile| {
            let name = file
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            is_test_file(&name)
                || ["in.txt", "input.txt", "out.txt", "output.txt"].contains(&&*name)
        };
        let own = Vec::from_iter(plan.data_among(&plan.files).filter(|it| !is_own_test(it)));
        let folder = plan.entry.parent().unwrap_or(&plan.entry);
        let beside_entry = own
            .iter()
            .filter_map(|it| Some((it.path.strip_prefix(folder).ok()?, &it.data)));
        let included = plan.data_among(
            self.problem
                .admission
                .included_for(plan.language.as_deref()),
        );
        let named = own
            .iter()
            .copied()
            .chain(included)
            .map(|it| (&*it.path, &it.data));
        let scripts = self
            .scripts_for_unit_tests(plan)
            .map(|it| (&*it.path, &it.data));
        let files = BTreeMap::from_iter(beside_entry.chain(named).chain(scripts)).into_iter();
        let mut program = self.build(plan).map_err(|it| self.failed_build(it))?;
        program.data_files = files
            .map(|(path, data)| NamedFile {
                path: path.into(),
                data: data.clone(),
            })
            .collect();
        if self.problem.package.shows_source {
            program.shown_files = plan.files.as_slice().into();
        }
        Ok(program)
    }

    /// Python's unit tests may open or run a submitted file, which at home lies beside them.
    fn scripts_for_unit_tests<'p>(
        &'p self,
        plan: &'p BuildPlan,
    ) -> impl Iterator<Item = &'p NamedFile> {
        let has_tests = (self.problem.tests.iter()).any(|it| it.kind().is_unit_test());
        let included = self
            .problem
            .admission
            .included_for(plan.language.as_deref());
        plan.files.iter().filter(move |file| {
            let name = file.path.to_string_lossy();
            let sets_pytest_up =
                ["conftest.py", "__init__.py"].contains(&&*name) && !included.contains(file);
            has_tests
                && plan.is_script()
                && name.ends_with(".py")
                && !name.starts_with("pourjudge_")
                && !sets_pytest_up
        })
    }

    /// The ruling on a submission that did not build. JUnit tests were compiled with it, and may be at fault.
    fn failed_build(&self, ruling: Ruling) -> Ruling {
        if ruling.cause != Some(Cause::Compile)
            || self
                .problem
                .tests
                .iter()
                .all(|it| it.kind() != TestKind::Junit)
        {
            return ruling;
        }
        let parse_alone = || {
            let mut plan = self.plan(&Source::single("Empty.java", "")).ok()?;
            plan.flags = PARSE_ONLY.map(String::from).into();
            self.build(&plan)
                .err()
                .filter(|it| it.cause == Some(Cause::Compile))
        };
        self.without_hidden_code(parse_alone().map_or(ruling, |broken| Ruling {
            detail: broken.detail,
            ..Ruling::failed(
                Cause::Problem,
                "The problem's own Java files have a syntax error.",
            )
        }))
    }

    /// `ruling` without the lines of hidden unit tests that a compiler has quoted.
    fn without_hidden_code(&self, mut ruling: Ruling) -> Ruling {
        let files = self
            .problem
            .harness
            .iter()
            .flat_map(|it| &it.hidden_sources);
        let text = String::from_iter(
            files
                .flat_map(|it| it.read())
                .map(|it| format!("{}\n", String::from_utf8_lossy(&it))),
        );
        let hidden = HashSet::<&str>::from_iter(text.lines().map(str::trim));
        if !hidden.is_empty()
            && let Some(messages) = &mut ruling.detail_mut().stderr
        {
            let mut lines = messages.lines().peekable();
            let mut kept = Vec::new();
            while let Some(line) = lines.next() {
                match hidden.contains(line.trim()) {
                    true => drop(lines.next_if(|it| it.trim() == "^")),
                    // A message about a call quotes the arguments that are lambdas or conditionals.
                    false => kept.extend(
                        line.split("->")
                            .next()
                            .and_then(|it| it.split(" ? ").next()),
                    ),
                }
            }
            *messages = kept.join("\n");
        }
        ruling
    }
}
