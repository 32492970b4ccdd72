//! Pairs inputs with their answers, under the file names that other judges use.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::markers::{FILES, INCLUDE, MANIFEST, MARKERS};
use super::mistake::TomlText;
use super::place::Place;
use super::test_table::TestTable;
use super::{ProblemError, Test};
use crate::model::Data;

/// The group of the tests that students see, and that score nothing.
pub(super) const SAMPLE: &str = "sample";

/// The extensions under which other graders keep a test's arguments or exit code.
const FOREIGN: [&str; 7] = ["args", "argv", "cmd", "exit", "exitcode", "rc", "retcode"];

const INPUT_FOLDERS: [&str; 3] = ["input", "inputs", "in"];
const ANSWER_FOLDERS: [&str; 6] = ["output", "outputs", "out", "ans", "answers", "expected"];

/// Files that are named like answers, and that compilers and shells leave behind.
const STRAY_OUTPUTS: [&str; 2] = ["a.out", "nohup.out"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Input,
    Answer,
    /// An answer too, unless the test has an `Answer`: then it is some program's saved output.
    Output,
    /// `NAME.toml`.
    Settings,
    /// The folder `NAME.files`.
    Files,
    /// A file such as `NAME.args`, which other graders read.
    Foreign,
}

/// A file of the test called `test`.
struct TestFile {
    test: Arc<str>,
    role: Role,
    file: Place,
}

/// The files of one test.
#[derive(Clone, Copy)]
struct Parts<'a>(&'a [TestFile]);

impl<'a> Parts<'a> {
    /// The tests that sorted `files` make up.
    fn of(files: &'a [TestFile]) -> impl Iterator<Item = Self> {
        files.chunk_by(|a, b| a.test == b.test).map(Self)
    }

    fn name(self) -> Arc<str> {
        Arc::clone(&self.0[0].test)
    }

    fn get(self, role: Role) -> Option<&'a Place> {
        let part = self.0.iter().find(|part| part.role == role);
        part.map(|part| &part.file)
    }

    fn answer(self) -> Option<&'a Place> {
        self.get(Role::Answer).or(self.get(Role::Output))
    }

    /// The test that these files make, if they make one. A `NAME.toml` on its own may be anything,
    /// unless `is_native` says that the folder is for tests alone.
    fn test(self, is_native: bool) -> Result<Option<Test>, ProblemError> {
        let (input, answer, settings) = (
            self.get(Role::Input),
            self.answer(),
            self.get(Role::Settings),
        );
        let answer =
            answer.filter(|it| input.or(settings).is_some() || !STRAY_OUTPUTS.contains(&it.name()));
        match (input, answer, settings, self.get(Role::Files)) {
            (None, Some(stray), None, _) => {
                return Err(stray.invalid("this answer has no input beside it"));
            }
            (None, None, None, Some(stray)) if is_native => {
                return Err(stray.invalid("these files have no test beside them"));
            }
            (None, None, None, _) => return Ok(None),
            (None, None, Some(file), _) if !is_native => {
                let is_meant = TomlText::read::<TestTable>(file).is_ok_and(|it| it.0.has_answer());
                let reason = "a test with no .in file must be in the tests/ of a problem.toml";
                return if is_meant {
                    Err(file.invalid(reason))
                } else {
                    Ok(None)
                };
            }
            _ => {}
        }
        if let Some(foreign) = self.get(Role::Foreign) {
            let reason = "pourjudge does not read this file; write `args` or `exit_code` in a .toml of the same name";
            return Err(foreign.invalid(reason));
        }
        let mut test = Test {
            answer: answer.map(Place::data).transpose()?,
            hidden: true,
            files: self
                .get(Role::Files)
                .map_or(Ok(Vec::new()), Place::files)?
                .into(),
            ..Test::new(self.name(), input.map_or(Ok("".into()), Place::data)?)
        };
        if let Some(file) = settings {
            let (table, toml) = TomlText::read::<TestTable>(file)?;
            if let Some(key) =
                (table.name.as_ref().map(|_| "name")).or(table.group.as_ref().map(|_| "group"))
            {
                return Err(toml.mistake(
                    key,
                    "this is for a [[test]]; here the file's name and folder say it",
                ));
            }
            table.apply(&mut test, input.is_some(), &toml, "")?;
        }
        Ok(Some(test))
    }

    fn require_one_of_each(self) -> Result<(), ProblemError> {
        for TestFile { role, file, .. } in self.0.iter().filter(|it| it.role != Role::Foreign) {
            if let Some(rival) = self.get(*role).filter(|first| !std::ptr::eq(*first, file)) {
                let reason = format!("{} is the same part of the same test", rival.name());
                return Err(file.invalid(reason));
            }
        }
        Ok(())
    }
}

/// The tests below `folder`, hidden and in natural order, with `prefix` before their names.
/// `is_native` says that it lies in the `tests/` of a `problem.toml`.
pub(super) fn tests_below(
    folder: &Place,
    prefix: &str,
    is_native: bool,
) -> Result<Vec<Test>, ProblemError> {
    let files = sorted_files(folder, prefix)?;
    Parts::of(&files)
        .filter_map(|files| files.test(is_native).transpose())
        .collect()
}

/// Each test in the folder `inputs`, with the output of the same name in `outputs` if it is there.
pub fn saved_outputs(
    inputs: &Path,
    outputs: &Path,
) -> Result<Vec<(Test, Option<Data>)>, ProblemError> {
    let (inputs, outputs) = (
        Place::on_disk(inputs, inputs)?,
        Place::on_disk(outputs, outputs)?,
    );
    let saved = sorted_files(&outputs, "")?;
    let saved =
        Parts::of(&saved).filter_map(|files| Some((files.name(), files.get(Role::Output)?)));
    let saved: HashMap<_, _> = saved.collect();
    let mut pairs = Vec::new();
    for files in Parts::of(&sorted_files(&inputs, "")?) {
        let (name, Some(input)) = (files.name(), files.get(Role::Input)) else {
            continue;
        };
        let output = saved.get(&name).copied();
        // With one folder for both, an output must not be held against itself.
        let is_output = |file: &Place| output.is_some_and(|output| output.real() == file.real());
        let answer = files.answer();
        let test = Test {
            answer: answer
                .filter(|it| !is_output(it))
                .map(Place::data)
                .transpose()?,
            hidden: !is_sample(&name),
            ..Test::new(name, input.data()?)
        };
        pairs.push((test, output.map(Place::data).transpose()?));
    }
    match pairs.is_empty() {
        true => Err(ProblemError::NoTests(inputs.shown().display().to_string())),
        false => Ok(pairs),
    }
}

/// The files of all tests below `folder`, in the natural order of the tests.
fn sorted_files(folder: &Place, prefix: &str) -> Result<Vec<TestFile>, ProblemError> {
    let mut files = Vec::new();
    gather(folder, prefix, &mut files)?;
    files.sort_by_cached_key(|part| (natural_key(&part.test), Arc::clone(&part.test)));
    Parts::of(&files).try_for_each(Parts::require_one_of_each)?;
    Ok(files)
}

fn gather(folder: &Place, prefix: &str, files: &mut Vec<TestFile>) -> Result<(), ProblemError> {
    let mut children = folder.children()?;
    if let Some(pair) = split_folders(&children)? {
        for (side, role) in pair.iter().zip([Role::Input, Role::Answer]) {
            gather_all_as(role, side, prefix, files)?;
        }
        children.retain(|it| pair.iter().all(|side| side.name() != it.name()));
    }
    let is_numbered = children
        .iter()
        .any(|it| numbered_role(it) == Some(Role::Answer));
    for child in children {
        let files_of = child
            .name()
            .strip_suffix(".files")
            .filter(|_| child.is_folder());
        if let Some(stem) = files_of {
            files.push(TestFile {
                test: format!("{prefix}{stem}").into(),
                role: Role::Files,
                file: child,
            });
        } else if child.is_folder() {
            if [FILES, INCLUDE].contains(&child.name()) && folder.get(MANIFEST).is_some() {
                continue;
            }
            if MARKERS.iter().any(|marker| child.get(marker).is_some()) {
                let inner = child.shown();
                let reason = format!(
                    "it holds problems, so name one, such as {}",
                    inner.display()
                );
                return Err(folder.invalid(reason));
            }
            gather(&child, &format!("{prefix}{}/", child.name()), files)?;
        } else if let Some(role) = numbered_role(&child).filter(|_| is_numbered) {
            let test = format!("{prefix}{}", child.name().trim_end_matches(".a")).into();
            files.push(TestFile {
                test,
                role,
                file: child,
            });
        } else if let Some((role, stem)) = role(child.name()) {
            files.push(TestFile {
                test: format!("{prefix}{stem}").into(),
                role,
                file: child,
            });
        }
    }
    Ok(())
}

/// The folder of inputs and the folder of answers among `children`, where tests are kept so.
fn split_folders(children: &[Place]) -> Result<Option<[Place; 2]>, ProblemError> {
    let called = |names: &[&str]| {
        let is_called = |it: &&Place| {
            names
                .iter()
                .any(|name| it.name().eq_ignore_ascii_case(name))
        };
        children
            .iter()
            .filter(|it| it.is_folder())
            .find(is_called)
            .cloned()
    };
    let (Some(inputs), Some(answers)) = (called(&INPUT_FOLDERS), called(&ANSWER_FOLDERS)) else {
        return Ok(None);
    };
    let is_answer = |it: &Place| matches!(role(it.name()), Some((Role::Answer | Role::Output, _)));
    let has_inputs = |files: &[Place]| files.iter().any(|it| is_input(it.name()));
    let inner = inputs.children()?;
    // Beside other tests, they may hold anything, such as a program's data.
    let is_other = has_inputs(children) && !has_inputs(&inner);
    Ok((!is_other && !inner.iter().any(is_answer)).then_some([inputs, answers]))
}

/// Adds every file below `folder`, whatever its name, as the input or the answer of a test.
fn gather_all_as(
    side: Role,
    folder: &Place,
    prefix: &str,
    files: &mut Vec<TestFile>,
) -> Result<(), ProblemError> {
    for file in folder.children()? {
        let name = file.name();
        let parts = name
            .rsplit_once('.')
            .filter(|it| it.1.parse::<u32>().is_err());
        let bare = parts.map_or(name, |it| it.0);
        if file.is_folder() {
            gather_all_as(side, &file, &format!("{prefix}{name}/"), files)?;
        } else if !bare.eq_ignore_ascii_case("readme") {
            let known = role(name).or_else(|| role(&format!("{bare}.txt")));
            let (role, stem) = match known {
                Some((role @ (Role::Settings | Role::Foreign), stem)) => (role, stem),
                known => (side, known.map_or(without_side(bare).to_owned(), |it| it.1)),
            };
            let test = format!("{prefix}{stem}").into();
            files.push(TestFile { test, role, file });
        }
    }
    Ok(())
}

/// The `1` of `in1` or `out_1`, and any other name as it is.
fn without_side(name: &str) -> &str {
    let words = INPUT_FOLDERS.iter().chain(&ANSWER_FOLDERS);
    let rests = words.filter_map(|word| name.strip_prefix(word));
    let mut numbers = rests.map(|rest| rest.trim_start_matches(['-', '_']));
    numbers
        .find(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(name)
}

/// What a file named like `01` or `01.a` is to its test.
fn numbered_role(file: &Place) -> Option<Role> {
    let (number, role) = match file.name().strip_suffix(".a") {
        Some(number) => (number, Role::Answer),
        None => (file.name(), Role::Input),
    };
    (!file.is_folder() && number.bytes().all(|it| it.is_ascii_digit())).then_some(role)
}

pub(super) fn is_input(name: &str) -> bool {
    matches!(role(name), Some((Role::Input, _)))
}

/// Whether a folder with these `children` is one of tests.
pub(super) fn holds_tests(children: &[Place]) -> bool {
    let is_test = |it: &Place| is_input(it.name()) || numbered_role(it) == Some(Role::Answer);
    children.iter().any(is_test) || split_folders(children).is_ok_and(|it| it.is_some())
}

pub(crate) fn is_test_file(name: &str) -> bool {
    let is_data = |(role, _)| matches!(role, Role::Input | Role::Answer | Role::Output);
    role(name).is_some_and(is_data) && !STRAY_OUTPUTS.contains(&name)
}

/// What a file is to a test, and that test's name.
fn role(name: &str) -> Option<(Role, String)> {
    let lower = name.to_ascii_lowercase();
    let bare = lower.strip_suffix(".txt").unwrap_or(&lower);
    if let Some((stem, extension)) = bare.rsplit_once('.') {
        let word = extension.trim_end_matches(|c: char| c.is_ascii_digit());
        let role = match word {
            "in" => Role::Input,
            "ans" => Role::Answer,
            "out" | "ou" => Role::Output,
            _ if bare != lower || word != extension || name == MANIFEST => return None,
            "toml" => Role::Settings,
            _ if FOREIGN.contains(&word) => Role::Foreign,
            _ => return None,
        };
        return Some((
            role,
            format!("{}{}", &name[..stem.len()], &extension[word.len()..]),
        ));
    }
    let words = [("input", Role::Input), ("output", Role::Output)];
    words.into_iter().find_map(|(word, role)| {
        let number = bare.strip_prefix(word)?.trim_start_matches(['-', '_']);
        let is_test = bare != lower && number.starts_with(|c: char| c.is_ascii_digit());
        is_test.then(|| (role, number.to_owned()))
    })
}

/// A key that sorts 2 before 10: each run of digits is led by its length.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            key.extend([b'0', u8::try_from(run.len() - zeros).unwrap_or(u8::MAX)]);
        }
        key.extend(&run[zeros..]);
    }
    key
}

/// Whether a test is in a `sample` folder, or named like `sample-1`.
pub(super) fn is_sample(name: &str) -> bool {
    name.split('/').any(|part| {
        let word = part.trim_end_matches(|c: char| c.is_ascii_digit() || "-_".contains(c));
        word.eq_ignore_ascii_case(SAMPLE) || word.eq_ignore_ascii_case("samples")
    })
}
