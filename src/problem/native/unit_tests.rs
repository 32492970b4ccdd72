//! Reads `[unit_tests]`: each test method of its files becomes a test.

use std::path::Path;

use super::loader::Loader;
use super::manifest::UnitTestsTable;
use super::test_methods::{self, Class};
use crate::archive::extension;
use crate::model::NamedFile;
use crate::problem::markers::INCLUDE;
use crate::problem::place::Place;
use crate::problem::{ProblemError, Test, TestKind, TestOptions};

/// pytest loads this file from beside the tests.
const FIXTURES: &str = "conftest.py";

/// One of the problem's unit-test files.
pub(super) struct UnitFile {
    /// What messages call it.
    pub shown: String,
    /// Its name without its folder, and its content.
    pub file: NamedFile,
    pub text: String,
}

/// The files of `[unit_tests]`, all in one language, and their tests.
#[derive(Default)]
pub(super) struct UnitTests {
    pub files: Vec<UnitFile>,
    pub tests: Vec<Test>,
}

impl UnitFile {
    fn read(place: &Place) -> Result<Self, ProblemError> {
        let text = place.text()?;
        let file = NamedFile {
            path: place.name().into(),
            data: text.as_str().into(),
        };
        let shown = place.shown().display().to_string();
        Ok(Self { shown, file, text })
    }

    pub fn is_java(&self) -> bool {
        extension(&self.file.path) == "java"
    }

    fn classes(&self) -> Result<Vec<Class>, ProblemError> {
        if self.is_java() {
            return Ok(test_methods::java_classes(&self.text));
        }
        test_methods::python_classes(&self.text).map_err(|line| ProblemError::Invalid {
            path: format!("{}:{line}", self.shown).into(),
            reason: "only running the file would tell whether this test exists; define it outside every `if`, loop or `try`".into(),
        })
    }

    /// The framework that runs it, and the name of each test for that framework and for people.
    fn tests(&self, own: &[Class], all: &[&Class]) -> (TestKind, Vec<(String, String)>) {
        let is_pytests = |class: &Class| {
            class.name.is_empty() || class.name.split("::").all(|it| it.starts_with("Test"))
        };
        let needs_pytest = |class: &Class| {
            is_pytests(class)
                && !class.is_test_case(all)
                && !class.is_base(all)
                && !class.tests(all, true).is_empty()
        };
        let imports_pytest = || {
            test_methods::python_imports(&self.text)
                .iter()
                .any(|it| it.module == "pytest")
        };
        let kind = if self.is_java() {
            TestKind::Junit
        } else if own.iter().any(needs_pytest) || imports_pytest() {
            TestKind::Pytest
        } else {
            TestKind::Unittest
        };
        let mut tests = Vec::new();
        for class in own {
            let is_reached = kind != TestKind::Unittest || !class.name.contains("::");
            let by_name = is_reached && class.is_test_case(all)
                || kind == TestKind::Pytest && is_pytests(class);
            for method in class.tests(all, by_name) {
                let path = format!("{}::{method}", class.name);
                let path = path.trim_start_matches(':');
                let id = match kind {
                    TestKind::Junit => format!("{}#{method}", class.name),
                    _ => format!("{}::{path}", self.file.path.display()),
                };
                let short = path.rsplit('.').next().unwrap_or(path);
                tests.push((id, short.replace("::", ".").replace('$', ".")));
            }
        }
        (kind, tests)
    }
}

impl Loader<'_> {
    pub(super) fn unit_tests(
        &self,
        table: Option<&UnitTestsTable>,
    ) -> Result<UnitTests, ProblemError> {
        let Some(table) = table else {
            return Ok(UnitTests::default());
        };
        let mistake = |number: usize, message: &str| {
            self.text
                .mistake(&format!("unit_tests.files.{number}"), message)
        };
        let mut files = self.unit_files(table, mistake)?;
        let classes = files
            .iter()
            .map(UnitFile::classes)
            .collect::<Result<Vec<_>, _>>()?;
        let inherited = self.included_classes(&extension(&files[0].file.path))?;
        let mut found = Vec::new();
        for (number, (file, own)) in files.iter().zip(&classes).enumerate() {
            // A file's own classes come first, since another may have one of the same name.
            let all = Vec::from_iter(own.iter().chain(classes.iter().flatten()).chain(&inherited));
            let (kind, tests) = file.tests(own, &all);
            if tests.is_empty() {
                return Err(mistake(
                    number,
                    "this file has no tests; a helper belongs in include/",
                ));
            }
            let stem = file.file.path.with_extension("");
            let prefix = match files.len() > 1 && kind != TestKind::Junit {
                true => format!("{}.", stem.display()),
                false => String::new(),
            };
            found.extend(
                tests
                    .into_iter()
                    .map(|(id, name)| (kind, id, format!("{prefix}{name}"))),
            );
        }
        let fixtures = Path::new(&table.files[0]).with_file_name(FIXTURES);
        if let Some(place) = self
            .top
            .get(&fixtures.to_string_lossy())
            .filter(|_| !files[0].is_java())
        {
            files.push(UnitFile::read(&place)?);
        }
        // A Python file is not built with the submission, so a test of another kind cannot read it.
        let given = Box::from_iter(
            files
                .iter()
                .filter(|it| !it.is_java())
                .map(|it| it.file.clone()),
        );
        let group = table.group.as_deref().unwrap_or_default();
        let test = |(kind, id, name): (TestKind, String, String)| Test {
            files: given.clone(),
            options: Some(Box::new(TestOptions {
                kind,
                ..TestOptions::default()
            })),
            ..Test::new(
                format!("{group}/{name}").trim_start_matches('/'),
                id.as_str(),
            )
        };
        Ok(UnitTests {
            tests: found.into_iter().map(test).collect(),
            files,
        })
    }

    fn unit_files(
        &self,
        table: &UnitTestsTable,
        mistake: impl Fn(usize, &str) -> ProblemError,
    ) -> Result<Vec<UnitFile>, ProblemError> {
        if table.files.is_empty() {
            return Err(mistake(0, "this names no file"));
        }
        let mut files = Vec::<UnitFile>::new();
        for (number, path) in table.files.iter().enumerate() {
            let Some(place) = self.top.get(path).filter(|it| !it.is_folder()) else {
                return Err(mistake(
                    number,
                    "there is no such file inside the problem's folder",
                ));
            };
            let reason = match place.name().split_once('.') {
                _ if files.iter().any(|it| it.file.path == *place.name()) => {
                    "another file has this name"
                }
                Some((_, "py" | "java")) if extension(path) != extension(&table.files[0]) => {
                    "all files must be in one language"
                }
                Some((_, "py" | "java")) => {
                    files.push(UnitFile::read(&place)?);
                    continue;
                }
                _ => "this must be a .py or .java file, with no other dot in its name",
            };
            return Err(mistake(number, reason));
        }
        Ok(files)
    }

    /// The classes in `include/`, from which a test class may inherit its tests.
    fn included_classes(&self, language: &str) -> Result<Vec<Class>, ProblemError> {
        let mut classes = Vec::new();
        let Some(include) = self.top.get(INCLUDE).filter(Place::is_folder) else {
            return Ok(classes);
        };
        for file in include
            .files()?
            .iter()
            .filter(|it| extension(&it.path) == language)
        {
            classes.extend(
                UnitFile::read(&include.require(&file.path.to_string_lossy())?)?
                    .classes()
                    .unwrap_or_default(),
            );
        }
        Ok(classes)
    }
}
