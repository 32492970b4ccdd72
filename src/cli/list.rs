//! `pourjudge list`.

use pourjudge::model::SCHEMA;
use pourjudge::problem;
use pourjudge::report::{self, harmless_line};
use serde_json::json;

use super::flags::Format;
use super::show::Summary;
use super::{Failure, Status, terminal};

/// List the problems in ./problems and those bundled in pourjudge
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge list
  pourjudge list --format json")]
pub struct Args {
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let (mut summaries, mut status) = (Vec::new(), Status::Success);
    for name in problem::names() {
        match problem::open_named(&name) {
            Ok(problem) => summaries.push(Summary {
                name,
                ..Summary::of(&problem)
            }),
            Err(error) => {
                terminal::error(&error.to_string());
                status = Status::Broken;
            }
        }
    }
    match args.format {
        Format::Json => {
            let document = json!({ "schema": SCHEMA, "problems": summaries });
            terminal::stream(|out| report::json(&document, out))?;
        }
        Format::Text => terminal::print(&table(&summaries))?,
    }
    Ok(status)
}

fn table(summaries: &[Summary]) -> String {
    let row = |it: &Summary| {
        let title = it.title.clone().unwrap_or_default();
        [
            it.name.clone(),
            title,
            it.tests.to_string(),
            it.checker.clone(),
            it.origin.clone(),
        ]
    };
    let header = ["name", "title", "tests", "checked by", "from"].map(String::from);
    let rows: Vec<_> = std::iter::once(header)
        .chain(summaries.iter().map(row))
        .collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths = [0, 1, 2, 3, 4].map(width);
    let lines = rows.iter().map(|row| {
        let cells: String = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        harmless_line(cells.trim_end()).into_owned() + "\n"
    });
    lines.collect()
}
