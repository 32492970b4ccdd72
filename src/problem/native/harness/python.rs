//! Gives a problem the launcher for Python's function tests, unit tests and prelude.

use std::collections::BTreeSet;

use serde_json::Value;

use super::driver::{add_driver, file};
use crate::language::{LAUNCHER_ENTRY, PRELUDE};
use crate::model::{NamedFile, Source};
use crate::problem::native::test_methods::python_imports;
use crate::problem::native::unit_tests::UnitFile;
use crate::problem::{
    Checker, Comparison, Harness, Import, Problem, Protocol, TestKind, Validator,
};

/// What the submission's module is called where the problem does not say.
const MODULE: &str = "submission";

pub(super) fn add_launcher(
    id: &str,
    prelude: Option<&str>,
    units: &[UnitFile],
    problem: &mut Problem,
    harness: &mut Harness,
) {
    if prelude.is_none()
        && problem
            .tests
            .iter()
            .all(|it| it.kind() == TestKind::Program)
    {
        return;
    }
    let prelude = prelude.map(|text| UnitFile {
        shown: "The prelude".to_owned(),
        file: file(PRELUDE, text),
        text: text.to_owned(),
    });
    // A problem has either unit tests or a prelude.
    let scripts = if units.is_empty() {
        prelude.as_slice()
    } else {
        units
    };
    let own = problem
        .admission
        .included_for(Some(id))
        .iter()
        .chain(units.iter().map(|it| &it.file));
    let imports = foreign_imports(scripts, &Vec::from_iter(own.cloned()));
    // A JSON string is a Python string too.
    let module = Value::from(name_module(id, units, &imports, problem)).to_string();
    let has = |kind| problem.tests.iter().any(|it| it.kind() == kind);

    let launcher = with_value(include_str!("pourjudge_main.py"), "MODULE", &module);
    let launcher = with_value(
        &launcher,
        "HAS_PRELUDE",
        if prelude.is_some() { "True" } else { "False" },
    );
    let mut files = vec![file(LAUNCHER_ENTRY, &launcher)];
    files.extend(prelude.iter().map(|it| it.file.clone()));
    if has(TestKind::Code) {
        let remote = file("pourjudge_remote.py", include_str!("pourjudge_remote.py"));
        files.push(remote.clone());
        harness.tester = Some(tester(&module, &problem.checker, remote));
    }
    if !units.is_empty() {
        // The test files are no part of a build, which checks only the files that it sees imported.
        // A warm start loads these modules beforehand.
        let pytest = has(TestKind::Pytest).then_some(Import::PYTEST);
        let names = imports.iter().map(String::as_str).chain(pytest);
        let names = String::from_iter(names.map(|it| format!("    import {it}\n")));
        let runner = format!(
            "{}\nif False:\n{names}    pass\n",
            include_str!("pourjudge_unit.py")
        );
        files.push(file("pourjudge_unit.py", &runner));
    }
    harness.scripts = scripts
        .iter()
        .map(|it| (it.shown.clone(), it.file.data.clone()))
        .collect();
    harness.imports = required_imports(scripts, &imports, has(TestKind::Pytest));
    add_driver(&mut problem.admission, id, LAUNCHER_ENTRY, files);
}

/// Settles and returns the name of the submission's module. It is empty if unit tests import the
/// submitted files by their own names.
fn name_module(
    id: &str,
    units: &[UnitFile],
    imports: &BTreeSet<String>,
    problem: &mut Problem,
) -> String {
    let needs_one = problem.tests.iter().any(|it| !it.kind().is_unit_test());
    let settings = problem.admission.builds.entry(id.to_owned()).or_default();
    let stated = settings
        .file
        .as_deref()
        .and_then(|it| Some(it.rsplit_once('.')?.0.to_owned()));
    let module =
        (stated.or_else(|| tested_module(units, imports))).or(needs_one.then(|| MODULE.to_owned()));
    settings.file = module.as_ref().map(|it| format!("{it}.py"));
    module.unwrap_or_default()
}

/// The modules that `units` import and that are not among the problem's `own` files.
fn foreign_imports(units: &[UnitFile], own: &[NamedFile]) -> BTreeSet<String> {
    let imports = units.iter().flat_map(|it| python_imports(&it.text));
    let modules = imports.map(|it| it.module);
    modules
        .filter(|module| !own.iter().any(|it| Import::is_met_by(module, &it.path)))
        .collect()
}

/// Those of the `foreign` modules without which no test can run.
fn required_imports(
    units: &[UnitFile],
    foreign: &BTreeSet<String>,
    uses_pytest: bool,
) -> Vec<Import> {
    let mut required = Vec::new();
    for unit in units {
        let imports = python_imports(&unit.text).into_iter();
        required.extend(
            imports
                .filter(|it| it.is_certain && foreign.contains(&it.module))
                .map(|it| Import {
                    module: it.module,
                    place: format!("{}:{}", unit.shown, it.line),
                }),
        );
    }
    required.extend(uses_pytest.then(|| Import {
        module: Import::PYTEST.to_owned(),
        place: format!("{}:1", units[0].shown),
    }));
    required
}

/// The one module that the files both import and are named after, as `test_bank.py` is after `bank`.
fn tested_module(units: &[UnitFile], imports: &BTreeSet<String>) -> Option<String> {
    let is_tested = |module: &&String| {
        let names = [format!("test_{module}.py"), format!("{module}_test.py")];
        units
            .iter()
            .any(|unit| names.iter().any(|name| unit.file.path == **name))
    };
    match Vec::from_iter(imports.iter().filter(is_tested))[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

fn tester(module: &str, checker: &Checker, remote: NamedFile) -> Validator {
    let mut text = with_value(include_str!("pourjudge_interactor.py"), "MODULE", module);
    if let Checker::Compare(Comparison {
        tolerance: Some(it),
        ..
    }) = checker
    {
        text = with_value(
            &text,
            "TOLERANCE",
            &format!("{:?}", [it.absolute, it.relative]),
        );
    }
    let mut source = Source::new(
        "for `code` tests",
        vec![file("pourjudge_interactor.py", &text), remote],
    );
    source.language = Some("python".to_owned());
    Validator {
        source,
        protocol: Protocol::Icpc,
    }
}

/// `script` with another value for its constant `name`.
fn with_value(script: &str, name: &str, value: &str) -> String {
    let line = |line: &str| match line.split([' ', ':']).next() == Some(name) {
        true => format!("{name} = {value}\n"),
        false => format!("{line}\n"),
    };
    script.lines().map(line).collect()
}
