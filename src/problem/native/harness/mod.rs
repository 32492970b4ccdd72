//! Gives a problem with function tests, unit tests or a prelude the driver that runs them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::loader::Loader;
use super::manifest::Manifest;
use super::test_methods::python_imports;
use super::unit_tests::UnitFile;
use crate::language::LAUNCHER;
use crate::model::{NamedFile, Source};
use crate::problem::{
    Admission, Checker, Comparison, ExitCode, Harness, Import, Problem, ProblemError, Protocol,
    Test, TestKind, Validator,
};

/// What the submission's module is called where the problem does not say.
const MODULE: &str = "submission";
const JAVA_DRIVER: &str = "PourjudgeUnit";

/// A class from each jar that a version of JUnit needs, and what that jar is usually called.
const JUNIT_4: &[(&str, &str)] = &[
    ("org/junit/runner/JUnitCore", "junit-4.jar"),
    ("org/hamcrest/SelfDescribing", "hamcrest-core.jar"),
];
const JUNIT_5: &[(&str, &str)] = &[
    ("org/junit/jupiter/api/Test", "junit-jupiter-api.jar"),
    (
        "org/junit/jupiter/engine/JupiterTestEngine",
        "junit-jupiter-engine.jar",
    ),
    (
        "org/junit/platform/commons/JUnitException",
        "junit-platform-commons.jar",
    ),
    (
        "org/junit/platform/engine/TestEngine",
        "junit-platform-engine.jar",
    ),
    (
        "org/junit/platform/launcher/Launcher",
        "junit-platform-launcher.jar",
    ),
    ("org/opentest4j/AssertionFailedError", "opentest4j.jar"),
];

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

    fn add_junit(
        &self,
        id: &str,
        units: &[UnitFile],
        problem: &mut Problem,
        harness: &mut Harness,
    ) -> Result<(), ProblemError> {
        let mistake = |message: String| Err(self.text.mistake("unit_tests.files", message));
        if let Some(other) = problem.tests.iter().find(|it| it.kind() != TestKind::Junit) {
            return mistake(format!(
                "JUnit tests fit no others, such as {}; make two problems",
                other.name
            ));
        }
        let (needed, framework) = match units.iter().any(|it| it.text.contains("org.junit.jupiter"))
        {
            true => (JUNIT_5, include_str!("Junit5.java")),
            false => (JUNIT_4, include_str!("Junit4.java")),
        };
        let mut missing = Vec::from_iter(needed);
        for jar in problem
            .admission
            .builds
            .get(id)
            .iter()
            .flat_map(|it| &it.jars)
        {
            // A jar has the names of its classes as plain text.
            let bytes = jar
                .data
                .read()
                .map_err(|cause| self.top.unreadable(cause))?;
            missing.retain(|(class, _)| {
                memchr::memmem::find(&bytes, format!("{class}.class").as_bytes()).is_none()
            });
        }
        if !missing.is_empty() {
            let names = Vec::from_iter(missing.iter().map(|it| it.1)).join(", ");
            return mistake(format!(
                "these tests need, in `jars` of [language.java]: {names}"
            ));
        }
        let mut files = Vec::from_iter(units.iter().map(|it| it.file.clone()));
        if problem.tests.iter().any(|it| it.hidden) {
            harness.hidden_sources = files.iter().map(|it| it.data.clone()).collect();
        }
        files.push(file(
            &format!("{JAVA_DRIVER}.java"),
            include_str!("PourjudgeUnit.java"),
        ));
        files.push(file("PourjudgeFramework.java", framework));
        add_driver(&mut problem.admission, id, JAVA_DRIVER, files);
        Ok(())
    }
}

fn add_launcher(
    id: &str,
    prelude: Option<&str>,
    units: &[UnitFile],
    problem: &mut Problem,
    harness: &mut Harness,
) {
    let has = |kind| problem.tests.iter().any(|it: &Test| it.kind() == kind);
    let loads_module = [TestKind::Program, TestKind::Call, TestKind::Code]
        .into_iter()
        .any(has);
    if prelude.is_none()
        && problem
            .tests
            .iter()
            .all(|it| it.kind() == TestKind::Program)
    {
        return;
    }
    let rules = &mut problem.admission;
    let own = Vec::from_iter(
        rules
            .included_for(Some(id))
            .iter()
            .chain(units.iter().map(|it| &it.file))
            .cloned(),
    );
    let imports = foreign_imports(units, &own);
    let settings = rules.builds.entry(id.to_owned()).or_default();
    let inferred = || tested_module(units, &imports).or(loads_module.then(|| MODULE.to_owned()));
    let module = settings
        .file
        .as_deref()
        .and_then(|it| Some(it.rsplit_once('.')?.0.to_owned()))
        .or_else(inferred);
    settings.file = module.as_ref().map(|it| format!("{it}.py"));

    // A JSON string is a Python string too.
    let module = Value::from(module.unwrap_or_default()).to_string();
    let launcher = with_value(include_str!("pourjudge_main.py"), "MODULE", &module);
    let launcher = with_value(
        &launcher,
        "HAS_PRELUDE",
        if prelude.is_some() { "True" } else { "False" },
    );
    let mut files = vec![file(LAUNCHER, &launcher)];
    if let Some(prelude) = prelude {
        files.push(file("pourjudge_prelude.py", prelude));
        harness
            .scripts
            .push(("The prelude".to_owned(), prelude.into()));
    }
    if has(TestKind::Code) {
        let remote = file("pourjudge_remote.py", include_str!("pourjudge_remote.py"));
        files.push(remote.clone());
        harness.tester = Some(tester(&module, &problem.checker, remote));
    }
    if !units.is_empty() {
        // The build checks the submitted files that something imports.
        let names = String::from_iter(imports.iter().map(|it| format!("    import {it}\n")));
        let runner = format!(
            "{}\nif False:\n{names}    pass\n",
            include_str!("pourjudge_unit.py")
        );
        files.push(file("pourjudge_unit.py", &runner));
        harness.scripts = units
            .iter()
            .map(|it| (it.shown.clone(), it.file.data.clone()))
            .collect();
        harness.imports = required_imports(units, &imports, has(TestKind::Pytest));
    }
    add_driver(rules, id, LAUNCHER, files);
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
    let mut text = with_value(include_str!("interactor.py"), "MODULE", module);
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
        vec![file("interactor.py", &text), remote],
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

fn add_driver(rules: &mut Admission, id: &str, entry: &str, files: Vec<NamedFile>) {
    let mut included = rules.included_for(Some(id)).to_vec();
    included.retain(|old| files.iter().all(|new| new.path != old.path));
    included.extend(files);
    rules.included.insert(id.to_owned(), included);
    rules.builds.entry(id.to_owned()).or_default().entry = Some(entry.to_owned());
}

fn file(name: &str, text: &str) -> NamedFile {
    NamedFile {
        path: name.into(),
        data: text.into(),
    }
}
