//! The keys of one test, in a `[[test]]` of `problem.toml` or in a `NAME.toml`.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::Deserialize;

use super::mistake::TomlText;
use super::{ExitCode, Literal, ProblemError, Test, TestKind, TestOptions};
use crate::model::NamedFile;

/// All arguments go to the sandbox in one message.
const MAX_ARGUMENTS_BYTES: usize = 32 << 10;

/// One test.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TestTable {
    /// What reports call it. By default its number.
    pub name: Option<String>,
    /// The `[[group]]` that it belongs to, or `sample`, which students see.
    pub group: Option<String>,
    /// Its standard input. By default none.
    input: Option<String>,
    /// Its answer. A test that asks for one exit code may do without.
    output: Option<String>,
    /// The program's arguments.
    #[serde(default)]
    args: Vec<Argument>,
    /// The names and texts of files to put in the working folder.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// The code that the program must end with, or "any".
    exit_code: Option<ExitCode>,
    /// What to tell a student who fails it, even if it is hidden.
    hint: Option<String>,
    /// A Python expression to evaluate in the submission's module.
    call: Option<String>,
    /// The Python literal that the value of `call` must equal.
    expected: Option<String>,
    /// Python statements, such as asserts, that may call the submission's functions by name.
    code: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "an argument is text in quotes, or a whole number"
)]
enum Argument {
    Text(String),
    Number(i64),
}

impl TestTable {
    /// Whether it says what is right, so that it is a test and not some other TOML file.
    pub(super) fn has_answer(&self) -> bool {
        self.output.is_some()
            || self.exit_code.is_some()
            || self.expected.is_some()
            || self.code.is_some()
    }

    /// The key that keeps this from being a sound function test, and why.
    fn fault_of_call(&self) -> Option<(&'static str, String)> {
        let (kind, text) = match (&self.call, &self.expected, &self.code) {
            (None, None, None) => return None,
            (Some(call), Some(_), None) => ("call", call),
            (None, None, Some(code)) => ("code", code),
            (_, _, Some(_)) => return Some(("code", "a test has either this or a `call`".into())),
            (None, _, _) => return Some(("expected", "this needs a `call`".into())),
            (_, None, _) => return Some(("call", "this needs `expected`".into())),
        };
        if text.trim().is_empty() {
            return Some((kind, "this is empty".into()));
        }
        let others = [
            ("input", self.input.is_some()),
            ("output", self.output.is_some()),
            ("args", !self.args.is_empty()),
            ("exit_code", self.exit_code.is_some()),
        ];
        if let Some((key, _)) = others.into_iter().find(|it| it.1) {
            return Some((key, format!("this does not apply to a test with `{kind}`")));
        }
        let expected = self.expected.as_ref()?;
        let place = match Literal::read(expected).err()? {
            "" => "it ends too early".into(),
            rest => format!("it goes wrong at `{rest:.20}`"),
        };
        Some((
            "expected",
            format!("this is not a Python literal such as \"[1, 'text']\": {place}"),
        ))
    }

    /// Gives `test` what this table says. It stands at the keys `at` of `toml`.
    pub(super) fn apply(
        &self,
        test: &mut Test,
        has_input: bool,
        toml: &TomlText,
        at: &str,
    ) -> Result<(), ProblemError> {
        let mistake = |key: &str, message: &str| Err(toml.mistake(&format!("{at}.{key}"), message));
        for (key, text, has_file) in [
            ("input", &self.input, has_input),
            ("output", &self.output, test.answer.is_some()),
            ("call", &self.call, has_input),
            ("expected", &self.expected, test.answer.is_some()),
            ("code", &self.code, has_input || test.answer.is_some()),
        ] {
            if text.is_some() && has_file {
                return mistake(key, "this test has a file for that too; keep one of them");
            }
        }
        if let Some((key, reason)) = self.fault_of_call() {
            return mistake(key, &reason);
        }
        if let Some(input) = self
            .input
            .as_ref()
            .or(self.call.as_ref())
            .or(self.code.as_ref())
        {
            test.input = input.as_str().into();
        }
        if let Some(output) = self.output.as_ref().or(self.expected.as_ref()) {
            test.answer = Some(output.as_str().into());
        }
        let args = Vec::from_iter(self.args.iter().map(|argument| match argument {
            Argument::Text(text) => text.clone(),
            Argument::Number(number) => number.to_string(),
        }));
        if args.iter().any(|argument| argument.contains('\0')) {
            return mistake("args", "an argument cannot hold the character U+0000");
        }
        if args.iter().map(|it| it.len() + 1).sum::<usize>() > MAX_ARGUMENTS_BYTES {
            return mistake(
                "args",
                "the arguments may have 32 KiB in all; put more in a file",
            );
        }
        let mut files = std::mem::take(&mut test.files).into_vec();
        for (name, text) in &self.files {
            let path = Path::new(name.trim_start_matches("./"));
            let is_inside = path
                .components()
                .all(|it| matches!(it, Component::Normal(_)));
            if !is_inside || path.is_empty() || name.contains('\0') || name.ends_with('/') {
                return mistake(
                    "files",
                    &format!("`{name}` is not the name of a file inside the working folder"),
                );
            }
            if files
                .iter()
                .any(|it| it.path.starts_with(path) || path.starts_with(&it.path))
            {
                return mistake(
                    "files",
                    &format!("`{name}` clashes with another file of this test"),
                );
            }
            files.push(NamedFile {
                path: path.to_owned(),
                data: text.as_str().into(),
            });
        }
        test.files = files.into();
        let options = TestOptions {
            args,
            exit_code: self.exit_code,
            hint: self.hint.clone(),
            interaction: None,
            kind: match (&self.call, &self.code) {
                (Some(_), _) => TestKind::Call,
                (_, Some(_)) => TestKind::Code,
                _ => TestKind::Program,
            },
        };
        test.options = (options != TestOptions::default()).then(|| options.into());
        Ok(())
    }
}
