//! Gives a problem with function tests, unit tests or a prelude the driver that runs them.

mod driver;
mod junit;
mod python;

use self::python::add_launcher;
use super::loader::Loader;
use super::manifest::Manifest;
use super::unit_tests::UnitFile;
use crate::problem::{Checker, Comparison, ExitCode, Harness, Problem, ProblemError, TestKind};

impl Loader<'_> {
    /// The tests, languages and checker of `problem` are already set.
    pub(super) fn set_harness(
        &self,
        manifest: &Manifest,
        units: &[UnitFile],
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        let has_special = problem
            .tests
            .iter()
            .any(|it| it.kind() != TestKind::Program);
        let has_prelude = manifest.language.values().any(|it| it.prelude.is_some());
        if !has_special && !has_prelude {
            return Ok(());
        }
        let language = if units.first().is_some_and(UnitFile::is_java) {
            "java"
        } else {
            "python"
        };
        let mut ids = Vec::from_iter(
            self.dialects("languages", language)?
                .iter()
                .map(|it| it.id.clone()),
        );
        if has_special {
            self.refuse_unfit_keys(problem)?;
            let allowed = problem.admission.languages.get_or_insert(ids.clone());
            if !allowed.iter().all(|id| ids.contains(id)) {
                let message =
                    format!("these function tests or unit tests are for {language} alone");
                return Err(self.text.mistake("languages", message));
            }
            ids.clone_from(allowed);
        }
        let mut tables = manifest
            .language
            .iter()
            .filter(|it| ids.contains(it.0) || it.0 == language);
        if let Some((id, _)) =
            tables.find(|it| it.1.entry.is_some() || it.1.prelude.is_some() && !units.is_empty())
        {
            let message = "an `entry` fits no function test, unit test or prelude, and a prelude no unit test";
            return Err(self.text.mistake(&format!("language.{id}"), message));
        }
        let mut harness = Harness::default();
        for id in &ids {
            match language {
                "java" => self.add_junit(id, units, problem, &mut harness)?,
                _ => {
                    let prelude = [id, language]
                        .into_iter()
                        .find_map(|id| manifest.language.get(id)?.prelude.as_deref());
                    add_launcher(id, prelude, units, problem, &mut harness);
                }
            }
        }
        // Frameworks and tests use temporary files.
        problem.io.may_write_files |= !units.is_empty();
        problem.harness = Some(harness);
        Ok(())
    }

    fn refuse_unfit_keys(&self, problem: &Problem) -> Result<(), ProblemError> {
        let has = |kind| problem.tests.iter().any(|it| it.kind() == kind);
        let is_unused = |is_set: bool| is_set && !has(TestKind::Program);
        let is_plain = |it: &Comparison| {
            Comparison {
                tolerance: None,
                ..*it
            } == Comparison::default()
        };
        let unfit = [
            ("interactor", problem.interactor.is_some()),
            ("validator", !problem.input_validators.is_empty()),
            ("jugs", problem.jug_rules().is_some()),
            (
                "files",
                problem.io.input_file.is_some() || problem.io.output_file.is_some(),
            ),
            (
                "exit_code",
                is_unused(problem.exit_code != ExitCode::default()),
            ),
            ("generator", is_unused(problem.generator.is_some())),
            (
                "checker",
                !matches!(&problem.checker, Checker::Compare(it) if !is_unused(!is_plain(it))),
            ),
        ];
        match unfit.into_iter().find(|it| it.1) {
            Some((key, _)) => Err(self
                .text
                .mistake(key, "this does not apply to function tests or unit tests")),
            None => Ok(()),
        }
    }
}
