//! Starts a problem: a small working one, a copy of a bundled one, or one around given tests.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde_json::Value;

use super::error::CommandError;
use crate::archive::{self, extension, text};
use crate::model::{Data, NamedFile, Source};
use crate::problem::{self, MANIFEST, Problem, ProblemError};

static TEMPLATE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/commands/new/template");

const STATEMENT: &str = "statement.md";

/// What a new problem is made from.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The bundled problem to copy; none for a plain one.
    pub from: Option<String>,
    /// A folder or zip of tests to copy in place of the usual ones.
    pub tests: Option<PathBuf>,
    /// An accepted solution to copy in place of the usual ones.
    pub solution: Option<PathBuf>,
}

/// The files of a problem, by their paths in it.
type Files = BTreeMap<PathBuf, Data>;

/// Writes a problem into `folder`, which must be new or empty, and returns it.
pub fn create(folder: &Path, request: &Request) -> Result<Problem, CommandError> {
    if folder.exists() && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(CommandError::Occupied(folder.to_owned()));
    }
    let mut files = match &request.from {
        Some(name) => copy_of(name)?,
        None => by_path(problem::files_in(&TEMPLATE)?),
    };
    let is_own_task =
        request.from.is_none() && (request.tests.is_some() || request.solution.is_some());
    if is_own_task {
        files.retain(|path, _| path == MANIFEST);
        let title = folder.file_name().unwrap_or_default().to_string_lossy();
        files.insert(
            STATEMENT.into(),
            format!("# {title}\n\n## Input\n\n## Output\n")
                .as_str()
                .into(),
        );
        edit(&mut files, |manifest| {
            manifest["title"] = toml_edit::value(&*title)
        });
    }
    // It keeps an unpacked zip on disk until its tests are copied.
    let given = request
        .tests
        .as_deref()
        .map(problem::open_tests)
        .transpose()?;
    if let Some(given) = &given {
        files.retain(|path, _| !path.starts_with("tests"));
        for test in &given.tests {
            if let Some(options) = &test.options {
                let text = toml::to_string(options).expect("a test's options are TOML");
                files.insert(
                    format!("tests/{}.toml", test.name).into(),
                    text.as_str().into(),
                );
            }
            let folder = PathBuf::from(format!("tests/{}.files", test.name));
            files.extend(
                test.files
                    .iter()
                    .map(|it| (folder.join(&it.path), it.data.clone())),
            );
            files.insert(format!("tests/{}.in", test.name).into(), test.input.clone());
            files.extend(
                test.answer
                    .clone()
                    .map(|answer| (format!("tests/{}.ans", test.name).into(), answer)),
            );
        }
        edit(&mut files, |manifest| {
            for key in ["group", "test", "unit_tests"] {
                manifest.remove(key);
            }
            let jugs = manifest
                .get_mut("jugs")
                .and_then(toml_edit::Item::as_table_mut);
            jugs.map(|jugs| jugs.remove("random"));
        });
    }
    if let Some(path) = &request.solution {
        files.retain(|path, _| !path.starts_with("solutions"));
        let source = archive::read_program(path)?;
        add_solution(
            &mut files,
            &Path::new("accepted").join(&source.name),
            &source,
        );
    }
    for (path, data) in &files {
        let path = folder.join(path);
        write(&path, data).map_err(CommandError::writing(&path))?;
    }
    Ok(problem::open(&folder.join(MANIFEST).to_string_lossy())?)
}

fn by_path(files: Vec<NamedFile>) -> Files {
    files.into_iter().map(|it| (it.path, it.data)).collect()
}

/// A bundled problem, with its keys explained and one accepted solution.
fn copy_of(name: &str) -> Result<Files, ProblemError> {
    let mut files = by_path(problem::bundled_files(name)?);
    let schema = problem::schema();
    edit(&mut files, |manifest| {
        explain(manifest, schema.as_value(), schema.as_value())
    });
    let examples = problem::bundled(name).transpose()?.map(|it| it.examples);
    let accepted = examples
        .iter()
        .flatten()
        .filter(|example| example.is_accepted());
    // A C compiler is the toolchain most likely to be there.
    if let Some(example) = accepted.min_by_key(|example| extension(&example.source.name) != "c") {
        add_solution(&mut files, example.source.name.as_ref(), &example.source);
    }
    Ok(files)
}

/// Puts above each key of `table` its description from `part` of the JSON Schema `schema`.
fn explain(table: &mut toml_edit::Table, part: &Value, schema: &Value) {
    for (mut key, item) in table.iter_mut() {
        let property = &part["properties"][key.get()];
        if let Some(inner) = item.as_table_mut() {
            let reference = property["$ref"]
                .as_str()
                .or(property["anyOf"][0]["$ref"].as_str());
            let definition = reference.and_then(|it| schema.pointer(it.trim_start_matches('#')));
            explain(inner, definition.unwrap_or(property), schema);
        } else if let Some(description) = property["description"].as_str()
            && item.is_value()
        {
            let earlier = key
                .leaf_decor()
                .prefix()
                .and_then(|it| it.as_str())
                .unwrap_or_default();
            let comment = format!("{earlier}# {}\n", description.replace('\n', "\n# "));
            key.leaf_decor_mut().set_prefix(comment);
        }
    }
}

fn edit(files: &mut Files, change: impl FnOnce(&mut toml_edit::Table)) {
    let Some(Data::Bytes(bytes)) = files.get(Path::new(MANIFEST)) else {
        return;
    };
    if let Ok(mut manifest) = text::decode(bytes).parse::<toml_edit::DocumentMut>() {
        change(&mut manifest);
        files.insert(MANIFEST.into(), manifest.to_string().as_str().into());
    }
}

fn add_solution(files: &mut Files, name: &Path, source: &Source) {
    let place = Path::new("solutions").join(name);
    let folder = match &source.files[..] {
        [_] => place.parent().unwrap_or(&place),
        _ => &place,
    };
    files.extend((source.files.iter()).map(|file| (folder.join(&file.path), file.data.clone())));
}

fn write(path: &Path, data: &Data) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    io::copy(&mut data.open()?, &mut File::create_new(path)?).map(drop)
}
