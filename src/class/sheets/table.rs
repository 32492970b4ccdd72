//! Tables as people save them from a spreadsheet.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::titles::is_blackboards;
use crate::archive::text;
use crate::model::{Data, MIB};

const MAX_BYTES: u64 = 32 * MIB;
/// How far down the header may be, in rows that are not empty.
pub(super) const HEADER_WITHIN: usize = 20;

/// A roster, gradebook or list of overrides that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct SheetError {
    place: String,
    message: String,
}

impl SheetError {
    pub(crate) fn new(place: &str, message: impl ToString) -> Self {
        Self {
            place: place.to_owned(),
            message: message.to_string(),
        }
    }
}

/// The rows of a file that are not empty, without any title above the header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Table {
    pub file: String,
    pub had_bom: bool,
    /// Empty if no row looks like one.
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        let cells = self.cells.iter().map(|cell| cell.trim());
        cells.filter(|cell| !cell.is_empty())
    }
}

impl Table {
    /// Reads a file. Its header is the row with the most of `titles`, which are [`fold`]ed.
    pub fn read(path: &Path, titles: &[&[&str]]) -> Result<Self, SheetError> {
        let file = path.display().to_string();
        let bytes = Data::File(path.to_owned()).head(MAX_BYTES + 1);
        let bytes = bytes.map_err(|error| SheetError::new(&file, error))?;
        Self::parse(file, &bytes, titles)
    }

    pub fn parse(file: String, bytes: &[u8], titles: &[&[&str]]) -> Result<Self, SheetError> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(SheetError::new(&file, "it is over the limit of 32 MiB"));
        }
        let Some(text) = text::decode_strictly(bytes).filter(|text| !text.contains('\0')) else {
            let advice = "it is not UTF-8 or UTF-16 text; save it as \"CSV UTF-8\"";
            return Err(SheetError::new(&file, advice));
        };
        let known = |row: &Row| {
            // Blackboard translates all its titles, but an assignment's has a shape of its own.
            let is_title = |cell: &&str| {
                is_blackboards(cell) || titles.concat().contains(&fold(cell).as_str())
            };
            row.filled().filter(is_title).count()
        };
        // Among equals the last wins: a comma is the likeliest to be part of a name.
        let (_, header, mut rows) = (*b",;\t")
            .map(|separator| {
                let rows = split(&text, separator);
                let top = rows.iter().take(HEADER_WITHIN).map(known).enumerate();
                let (at, titles) = top
                    .rev()
                    .max_by_key(|(_, known)| *known)
                    .unwrap_or_default();
                let split_rows = rows.iter().filter(|row| row.cells.len() > 1).count();
                ((titles, split_rows), (titles > 0).then_some(at), rows)
            })
            .into_iter()
            .max_by_key(|(fit, ..)| *fit)
            .unwrap_or_default();
        let header = header.and_then(|at| rows.drain(..=at).next_back());
        let table = Self {
            file,
            had_bom: text::has_byte_order_mark(bytes),
            header: header.map(|row| row.cells).unwrap_or_default(),
            rows,
        };
        table.check_widths()?;
        Ok(table)
    }

    /// A row that is too wide has its cells under the wrong titles.
    fn check_widths(&self) -> Result<(), SheetError> {
        let width = self.header.len();
        let too_wide = |row: &&Row| (width..row.cells.len()).any(|at| !row.cell(at).is_empty());
        match self.rows.iter().find(too_wide) {
            Some(row) if width > 1 => Err(self.error_at(
                row,
                "there are more cells than in the header; put quotes around a cell with a comma",
            )),
            _ => Ok(()),
        }
    }

    /// The columns with one of `titles`, in the order of `titles`.
    pub fn columns(&self, titles: &[&str]) -> Vec<usize> {
        let header: Vec<String> = self.header.iter().map(|cell| fold(cell)).collect();
        let position = |title: &&str| header.iter().position(|cell| cell == title);
        titles.iter().filter_map(position).collect()
    }

    pub fn column(&self, titles: &[&str]) -> Option<usize> {
        self.columns(titles).first().copied()
    }

    pub fn error_at(&self, row: &Row, message: impl ToString) -> SheetError {
        SheetError::new(&self.place(row), message)
    }

    pub fn place(&self, row: &Row) -> String {
        format!("{}, line {}", self.file, row.line)
    }
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true);
    let (mut line, mut counted) = (1, 0);
    let mut rows = Vec::new();
    // Records of any width in valid UTF-8 cannot fail to parse.
    for record in reader.from_reader(text.as_bytes()).records().flatten() {
        // A record's position is that of the blank lines before it.
        let from = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count() as u64;
        counted = start;
        let cells = record.iter().map(str::to_owned).collect();
        rows.push(Row { line, cells });
    }
    rows.retain(|row| row.filled().next().is_some());
    rows
}

/// Only the letters and digits of `text`, in lower case.
pub(crate) fn fold(text: &str) -> String {
    let kept = text.chars().filter(|letter| letter.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

/// A number whose decimal mark is a point or a comma.
pub(super) fn number(cell: &str) -> Option<f64> {
    let number: f64 = cell.trim().replacen(',', ".", 1).parse().ok()?;
    number.is_finite().then_some(number)
}

/// The id in a cell. Brightspace puts `#` before it, and a script that reads ids as numbers writes them back with a point.
pub(super) fn id(cell: &str) -> &str {
    let cell = cell.trim_start_matches('#');
    let whole = cell
        .strip_suffix(".0")
        .filter(|id| id.parse::<u64>().is_ok());
    whole.unwrap_or(cell)
}

/// `text` as a cell that no spreadsheet takes for a formula.
pub(crate) fn text_cell(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

/// Rows as comma-separated UTF-8. Excel needs the BOM to read it as that.
pub(crate) fn write_csv(rows: impl IntoIterator<Item = Vec<String>>, bom: bool) -> Vec<u8> {
    let start = if bom { "\u{feff}" } else { "" };
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from(start));
    for row in rows {
        writer.write_record(row).expect("memory takes any row");
    }
    writer.into_inner().expect("memory takes any row")
}
