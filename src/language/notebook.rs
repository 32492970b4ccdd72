//! Turns a Jupyter notebook into the Python script that its code cells make.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

use super::BuildError;
use super::text::first_python_statement;
use crate::archive::text;
use crate::model::NamedFile;

/// Cell magics whose cell is Python all the same, and those whose cell the program can do without.
const PYTHON_CELLS: [&str; 2] = ["time", "timeit"];
const OTHER_CELLS: [&str; 8] = [
    "bash",
    "sh",
    "html",
    "javascript",
    "js",
    "latex",
    "markdown",
    "svg",
];

/// A magic or a command, with the lines that continue it. Before it may stand what it is assigned to.
static MAGIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\A([ \t]*)([\w, ]+=[ \t]*)?(?:%time[ \t]+|(?:[%!?]|(?:pip|conda)3? [a-z]+ )(?:\\\n|.)*)",
    )
    .expect("the pattern is valid")
});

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
        let cell = match cell.source {
            Lines::Joined(text) => text,
            Lines::Apart(lines) => lines.concat(),
        };
        match cell
            .trim_start()
            .strip_prefix("%%")
            .and_then(|it| it.split_whitespace().next())
        {
            Some(magic) if OTHER_CELLS.contains(&magic) => {}
            Some(magic) if !PYTHON_CELLS.contains(&magic) => {
                return Err(unusable(format!("needs Jupyter for %%{magic:.20}")));
            }
            _ => script += &plain_python(&cell),
        }
    }
    // IPython has this function built in.
    if script.contains("display(") {
        script.insert_str(0, "display = print\n");
    }
    // Such an import may open any cell, but only the first line of a script.
    let (future, rest): (Vec<_>, Vec<_>) = script
        .split_inclusive('\n')
        .partition(|it| it.starts_with("from __future__ "));
    Ok(NamedFile {
        path: file.path.with_extension("py"),
        data: [future, rest].concat().concat().as_str().into(),
    })
}

/// A cell without what only IPython understands.
fn plain_python(cell: &str) -> String {
    let first = cell
        .lines()
        .find(|it| !it.trim().is_empty())
        .unwrap_or_default();
    let margin = &first[..first.len() - first.trim_start().len()];
    let cell = String::from_iter(
        cell.lines()
            .flat_map(|it| [it.strip_prefix(margin).unwrap_or(it), "\n"]),
    );
    let (mut plain, mut rest) = (String::new(), &*cell);
    while !rest.is_empty() {
        if let Some(magic) = MAGIC.captures(rest) {
            let target = magic.get(2).map_or("", |it| it.as_str());
            let is_timed = magic[0].trim_end().ends_with("%time");
            plain.extend([&magic[1], target, if is_timed { "" } else { "[]" }]);
            rest = &rest[magic[0].len()..];
        }
        let (whole, code) = first_python_statement(rest);
        match code.trim_end().ends_with('?') {
            true => plain.extend([&code[..code.len() - code.trim_start().len()], "pass\n"]),
            false => plain += whole,
        }
        rest = &rest[whole.len()..];
    }
    plain
}
