//! Turns a problem with `call` tests into one with a Python driver that makes the calls.

use super::groups::InlineTests;
use super::loader::Loader;
use crate::language::{Catalog, LanguageError};
use crate::model::NamedFile;
use crate::problem::{Checker, ExitCode, Extent, Problem, ProblemError, Spacing, Test};

const DRIVER: &str = "pourjudge_call.py";
/// What the submission's module is called where the problem does not say.
const MODULE: &str = "submission";

impl Loader<'_> {
    /// The languages and the checker of `problem` are already set.
    pub(super) fn set_calls(
        &self,
        inline: &InlineTests,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        if !problem.tests.iter().any(Test::is_call) {
            return Ok(());
        }
        if let Some(other) = problem.tests.iter().find(|it| !it.is_call()) {
            let reason = format!(
                "the test {} has no `call`, and others have; make two problems of them",
                other.name
            );
            return Err(match inline.get(&other.name) {
                Some(number) => self.text.mistake(&format!("test.{number}"), reason),
                None => self.top.invalid(reason),
            });
        }
        let unfit = |key: &str| {
            Err(self
                .text
                .mistake(key, "this does not apply to tests with a `call`"))
        };
        if problem.exit_code != ExitCode::default() {
            return unfit("exit_code");
        }
        if problem.interactor.is_some() {
            return unfit("interactor");
        }
        if problem.io.input_file.is_some() || problem.io.output_file.is_some() {
            return unfit("files");
        }
        match &mut problem.checker {
            Checker::Compare(it)
                if it.extent == Extent::Whole
                    && it.spacing == Spacing::Tokens
                    && !it.ignore_case =>
            {
                it.extent = Extent::Value;
            }
            Checker::Jugs(_) => return unfit("jugs"),
            _ => return unfit("checker"),
        }
        let unusable = |error: LanguageError| self.top.invalid(error.to_string());
        let catalog = Catalog::load().map_err(unusable)?;
        let python = Vec::from_iter(
            catalog
                .dialects("python")
                .map_err(unusable)?
                .iter()
                .map(|it| it.id.clone()),
        );
        let rules = &mut problem.admission;
        if rules.builds.values().any(|it| it.entry.is_some()) {
            return Err(self
                .text
                .mistake("language", "tests with a `call` need no `entry`"));
        }
        let allowed = rules.languages.get_or_insert(python.clone()).clone();
        if !allowed.iter().all(|id| python.contains(id)) {
            return Err(self
                .text
                .mistake("languages", "tests with a `call` are for Python alone"));
        }
        for id in allowed {
            let mut included = rules.included_for(Some(&id)).to_vec();
            let settings = rules.builds.entry(id.clone()).or_default();
            let module = settings
                .file
                .as_deref()
                .and_then(|it| it.rsplit_once('.'))
                .map_or(MODULE, |it| it.0);
            // A JSON string is a Python string too.
            let driver = format!(
                "{}\n\nmain({})\n",
                include_str!("call.py"),
                serde_json::Value::from(module)
            );
            settings.file = Some(format!("{module}.py"));
            settings.entry = Some(DRIVER.into());
            included.push(NamedFile {
                path: DRIVER.into(),
                data: driver.as_str().into(),
            });
            rules.included.insert(id, included);
        }
        Ok(())
    }
}
