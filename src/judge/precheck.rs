//! Checks the Python code of a problem's tests, so that no student gets the blame for it.

use super::context::Context;
use super::error::RunError;
use super::pool::lock;
use super::tool::Tool;
use crate::language::{BuildPlan, Profile};
use crate::model::{Cause, Data, Ruling, Source};
use crate::problem::{Harness, Import, TestKind};

/// Fails if the problem's code is broken, or imports a module that `plan` lacks.
pub fn require(context: &Context<'_>, plan: &BuildPlan) -> Result<(), Ruling> {
    let (Some(harness), Some(language)) = (&context.problem.harness, &plan.language) else {
        return Ok(());
    };
    if !(plan.has_driver && plan.is_script()) {
        return Ok(());
    }
    let mut tried = lock(&context.needed_modules);
    let needed =
        (tried.entry(language.clone())).or_insert_with(|| check(context, harness, language));
    let is_missing = |module: &&String| {
        !plan
            .files
            .iter()
            .any(|it| Import::is_met_by(module, &it.path))
    };
    match needed
        .as_ref()
        .map_err(Ruling::clone)?
        .iter()
        .find(is_missing)
    {
        None => Ok(()),
        Some(module) => Err(Ruling::failed(
            Cause::Unidentified,
            format!(
                "The tests import `{module}`, which is neither handed in as {module}.py nor installed."
            ),
        )),
    }
}

fn check(context: &Context<'_>, harness: &Harness, language: &str) -> Result<Vec<String>, Ruling> {
    let mut code = Vec::from_iter(
        harness
            .scripts
            .iter()
            .map(|(title, text)| ("exec", title.clone(), text)),
    );
    for test in &context.problem.tests {
        let (mode, key) = match test.kind() {
            TestKind::Call => ("eval", "call"),
            TestKind::Code => ("exec", "code"),
            _ => continue,
        };
        code.push((
            mode,
            format!("The `{key}` of the test {}", test.name),
            &test.input,
        ));
    }
    let mut input = Vec::new();
    for (mode, _, text) in &code {
        let text = text.read().map_err(RunError::from)?;
        // A NUL would shift all later checks.
        let text = String::from_utf8_lossy(&text).replace('\0', "\u{1}");
        input.extend(format!("{mode}\0{text}\0").bytes());
    }
    for Import { module, .. } in &harness.imports {
        input.extend(format!("import\0{module}\0").bytes());
    }
    let mut source = Source::single("precheck.py", include_str!("precheck.py"));
    source.language = Some(language.to_owned());
    let mut tool = Tool::build(context, &source, Profile::Plain)?;
    let faults = tool.output("The check of the tests' code", &[], &Data::from(input))?;
    let mut needed = Vec::new();
    for line in String::from_utf8_lossy(&faults).lines() {
        let Some((Ok(number), reason)) =
            line.split_once(' ').map(|it| (it.0.parse::<usize>(), it.1))
        else {
            continue;
        };
        if let Some((_, title, _)) = code.get(number) {
            return Err(Ruling::failed(
                Cause::Problem,
                format!("{title} is not Python: {reason}."),
            ));
        }
        let Import { module, place } = &harness.imports[number - code.len()];
        if module == Import::PYTEST {
            let message = format!(
                "{place}: these tests need pytest. Install it: `pip install pytest`, or `apt install python3-pytest`."
            );
            return Err(Ruling::failed(Cause::Toolchain, message));
        }
        needed.push(module.clone());
    }
    Ok(needed)
}
