//! Turns a Jupyter notebook into the Python script that its code cells make.

use serde::Deserialize;

use super::BuildError;
use super::text::python_statements;
use crate::archive::text;
use crate::model::NamedFile;

/// Cell magics whose cell is Python all the same.
const PYTHON_CELLS: [&str; 3] = ["time", "timeit", "capture"];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Lines,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Lines {
    Joined(String),
    Apart(Vec<String>),
}

/// The script of `file`, under its name with `.py`.
pub(super) fn script(file: &NamedFile) -> Result<NamedFile, BuildError> {
    let unusable =
        |why: String| BuildError::Unidentified(format!("{} {why}.", file.path.display()));
    let notebook: Notebook = serde_json::from_str(&text::decode(&file.data.read()?))
        .map_err(|error| unusable(format!("is not a notebook of format 4: {error}")))?;
    let language = ["/kernelspec/language", "/language_info/name"]
        .into_iter()
        .find_map(|key| notebook.metadata.pointer(key)?.as_str());
    if language.is_some_and(|it| !it.to_lowercase().starts_with("python")) {
        return Err(unusable("is not a Python notebook".to_owned()));
    }
    let mut script = String::new();
    for cell in notebook
        .cells
        .into_iter()
        .filter(|it| it.cell_type == "code")
    {
        script += &plain_python(&match cell.source {
            Lines::Joined(text) => text,
            Lines::Apart(lines) => lines.concat(),
        });
    }
    // IPython has this function built in. A `from __future__` would have to come first.
    if script.contains("display(") && !script.contains("__future__") {
        script.insert_str(0, "display = print\n");
    }
    Ok(NamedFile {
        path: file.path.with_extension("py"),
        data: script.as_str().into(),
    })
}

/// A cell without what only IPython understands.
fn plain_python(cell: &str) -> String {
    let magic = cell
        .trim_start()
        .strip_prefix("%%")
        .and_then(|it| it.split_whitespace().next());
    if magic.is_some_and(|it| !PYTHON_CELLS.contains(&it)) {
        return String::new();
    }
    let mut lines = Vec::from_iter(cell.lines().map(str::to_owned));
    for (number, statement) in python_statements(cell) {
        let line = &mut lines[number - 1];
        let code = line.trim_start();
        let indentation = &line[..line.len() - code.len()];
        let plain = match code.strip_prefix("%time ") {
            Some(timed) => timed.trim_start(),
            None if code.starts_with(['%', '!', '?']) || statement.trim_end().ends_with('?') => {
                "pass"
            }
            None => continue,
        };
        *line = format!("{indentation}{plain}");
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
