//! Gives a problem with JUnit tests its driver.

use super::driver::{add_driver, file};
use crate::problem::native::loader::Loader;
use crate::problem::native::unit_tests::UnitFile;
use crate::problem::{Harness, Problem, ProblemError, TestKind};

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

/// The libraries of tests. Any other package may be the student's own.
const LIBRARIES: [&str; 5] = [
    "org.junit",
    "org.hamcrest",
    "org.assertj",
    "org.mockito",
    "com.google.common",
];

impl Loader<'_> {
    pub(super) fn add_junit(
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
        let jars = problem
            .admission
            .builds
            .get(id)
            .into_iter()
            .flat_map(|it| &it.jars);
        let jars = jars.map(|it| it.data.read()).collect::<Result<Vec<_>, _>>();
        let jars = jars.map_err(|cause| self.top.unreadable(cause))?;
        // A jar has the paths of its classes as plain text.
        let lacks = |path: &str| {
            jars.iter()
                .all(|it| memchr::memmem::find(it, path.as_bytes()).is_none())
        };
        let missing = Vec::from_iter(needed.iter().filter(|it| lacks(&format!("{}.class", it.0))));
        if !missing.is_empty() {
            let names = Vec::from_iter(missing.iter().map(|it| it.1)).join(", ");
            return mistake(format!(
                "these tests need, in `jars` of [language.java]: {names}"
            ));
        }
        for unit in units {
            let mut imports = (1..)
                .zip(unit.text.lines())
                .flat_map(|(number, line)| line.split(';').map(move |it| (number, it)))
                .filter_map(|(number, line)| Some((number, library_of(line)?)));
            if let Some((number, package)) =
                imports.find(|it| lacks(&(it.1.replace('.', "/") + "/")))
            {
                return Err(ProblemError::Invalid {
                    path: format!("{}:{number}", unit.shown).into(),
                    reason: format!("none of the `jars` in [language.java] has {package}"),
                });
            }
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

/// The package that `line` imports from, if it is one of a library.
fn library_of(line: &str) -> Option<String> {
    let name = line
        .trim()
        .strip_prefix("import ")?
        .trim_start_matches("static ")
        .trim();
    let package = name
        .split('.')
        .take_while(|it| it.starts_with(char::is_lowercase));
    let package = Vec::from_iter(package).join(".");
    LIBRARIES
        .iter()
        .any(|it| package.starts_with(it))
        .then_some(package)
}
