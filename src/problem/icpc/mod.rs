//! Loads an ICPC or Kattis package, in the legacy or the 2025-09 format, with DOMjudge's additions.

mod constants;
mod current;
mod domjudge;
mod legacy;
mod metadata;
mod programs;
mod submissions;
mod tree;

use self::metadata::Package;
use self::tree::{Item, Tree};
use super::place::Place;
use super::{Checker, CheckerCase, Comparison, Problem, ProblemError, Spacing, Test, Tolerance};
use crate::archive::extension;

pub(super) fn load(top: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    top.ignore_dashes();
    let (kind, constants) = metadata::apply(top, problem)?;
    let package = Package {
        top,
        kind,
        constants,
    };
    if !top.children_of("static_validator")?.is_empty() {
        return Err(top.unsupported("static validators"));
    }
    package.set_checker(problem)?;
    problem.hidden_answers_are_hints = true;
    // The judges that these packages are written for run Python on PyPy, and their limits assume it.
    let rules = &mut problem.admission;
    if rules
        .languages
        .as_ref()
        .is_none_or(|it| it.contains(&"pypy".into()))
    {
        rules.preferred.insert("python".into(), "pypy".into());
    }

    // The version does not settle the layout: early packages of the new format kept the old keys.
    let mut data = Tree::read(top)?;
    if package.kind.takes_answers {
        // Only the secret tests are to be answered.
        data.items
            .retain(|it| !matches!(it, Item::Folder(folder) if folder.name == "sample"));
    }
    if let Some(file) = &data.unused_settings
        && package.kind.scoring
        && !data.items.is_empty()
    {
        return Err(file.invalid("this group has no tests, so nobody could earn its points"));
    }
    let uses_legacy_groups = match [tree::LEGACY_SETTINGS, tree::CURRENT_SETTINGS]
        .map(|it| data.uses(it))
    {
        [true, true] => return Err(top.invalid("it has both testdata.yaml and test_group.yaml")),
        [false, false] => !package.kind.is_current,
        [legacy, _] => legacy && !data.has_draft_scoring(),
    };
    problem.scoring = match uses_legacy_groups {
        true => legacy::read(&package, &data, &mut problem.tests)?,
        false => current::read(&package, &data, &mut problem.tests)?,
    };
    if problem.scoring.has_grader() {
        problem.grader = Some(package.grader(problem)?);
    }
    if let Err(error) = package.add_checker_cases(problem) {
        problem.notes.push(format!(
            "the validators' own tests are not all run: {error}"
        ));
    }
    package.settle_comparisons(problem)?;
    package.add_input_validators(problem)?;
    package.add_statement(problem)?;
    package.add_included(problem)?;
    problem.examples = submissions::read(&package)?;
    if uses_legacy_groups {
        domjudge::rescore(&package, &data, problem)?;
    }
    Ok(())
}

impl Package<'_> {
    fn add_statement(&self, problem: &mut Problem) -> Result<(), ProblemError> {
        let names = [
            "problem.en.md",
            "problem.en.tex",
            "problem.md",
            "problem.tex",
        ];
        let mut files = self.top.children_of("statement")?;
        files.extend(self.top.children_of("problem_statement")?);
        files.retain(|file| ["md", "tex"].contains(&extension(file.name()).as_str()));
        let english = files.iter().find(|file| names.contains(&file.name()));
        if let Some(file) = english
            .or(files.first())
            .or(self.top.get("problem.txt").as_ref())
        {
            problem.statement = Some(self.constants.in_text(&file.text()?).as_str().into());
        }
        Ok(())
    }

    fn add_checker_cases(&self, problem: &mut Problem) -> Result<(), ProblemError> {
        let folders = [
            ("invalid_input", false),
            ("invalid_output", false),
            ("valid_output", true),
        ];
        for (name, valid) in folders {
            let Some(folder) = self.top.get(&format!("data/{name}")) else {
                continue;
            };
            let tree = Tree::read_folder(&folder, name)?;
            let mut tests = Vec::new();
            current::read_unscored(self, &tree, &mut tests)?;
            for test in tests {
                let output = match name {
                    "invalid_input" => None,
                    _ => Some(
                        self.top
                            .require(&format!("data/{}.out", test.name))?
                            .data()?,
                    ),
                };
                problem.checker_cases.push(CheckerCase {
                    test,
                    output,
                    valid,
                });
            }
        }
        Ok(())
    }

    /// Puts the problem's own validator flags first, and reads them if the default validator is used.
    fn settle_comparisons(&self, problem: &mut Problem) -> Result<(), ProblemError> {
        let cases = problem.checker_cases.iter_mut().map(|case| &mut case.test);
        let tests: Vec<&mut Test> = problem.tests.iter_mut().chain(cases).collect();
        let mut usual = None;
        for test in tests {
            let mut handling = (*test.handling).clone();
            handling
                .checker_args
                .splice(0..0, self.kind.validator_flags.iter().cloned());
            if matches!(problem.checker, Checker::Compare(_)) {
                let comparison = comparison(&std::mem::take(&mut handling.checker_args))
                    .map_err(|reason| self.top.invalid(format!("{}: {reason}", test.name)))?;
                handling.comparison =
                    (*usual.get_or_insert(comparison) != comparison).then_some(comparison);
            }
            test.set_handling(handling);
        }
        if let Some(usual) = usual {
            problem.checker = Checker::Compare(usual);
        }
        Ok(())
    }
}

/// What the default output validator does with these flags.
fn comparison(flags: &[String]) -> Result<Comparison, String> {
    let mut comparison = Comparison {
        ignore_case: true,
        spacing_is_wrong_answer: true,
        ..Comparison::default()
    };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let (absolute, relative) = match flag.as_str() {
            "case_sensitive" => {
                comparison.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                comparison.spacing = Spacing::Exact;
                continue;
            }
            "float_tolerance" => (true, true),
            "float_absolute_tolerance" => (true, false),
            "float_relative_tolerance" => (false, true),
            _ => return Err(format!("the default output validator has no flag `{flag}`")),
        };
        let value = flags.next().and_then(|value| value.parse::<f64>().ok());
        let value = value.filter(|value| value.is_finite() && *value >= 0.0);
        let value = value.ok_or_else(|| format!("`{flag}` needs a number after it"))?;
        let old = comparison.tolerance.unwrap_or_default();
        comparison.tolerance = Some(Tolerance {
            absolute: if absolute { value } else { old.absolute },
            relative: if relative { value } else { old.relative },
        });
    }
    Ok(comparison)
}
