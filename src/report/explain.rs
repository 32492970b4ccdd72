//! One failure as lines of text, for the terminal and for the formats that quote it.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::harmless::harmless_line;
use super::words::{arguments, grouped};
use crate::model::excerpt::shortened;
use crate::model::{
    Detail, Diagnostic, DiffLine, DiffSide, PathComparison, PathStep, Ruling, SourceLine, Verdict,
};

pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();

/// The most lines shown of an input or an output.
const START_LINES: usize = 10;
/// The most lines shown of standard error or of the compiler's messages.
const LOG_LINES: usize = 24;
/// The most characters shown of one of those lines.
const LINE_CHARS: usize = 300;
/// The most steps shown of a path.
const PATH_ROWS: u64 = 12;

/// `text` in `style`, made harmless.
pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", harmless_line(text))
}

/// `text` followed by the spaces that fill `width` columns.
pub(super) fn pad(text: &str, width: usize) -> String {
    let text = harmless_line(text);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The columns that the widest of `texts` fills.
pub(super) fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    let widths = texts.map(|text| harmless_line(text).width());
    widths.max().unwrap_or(0)
}

/// The input of a failure.
pub(super) fn input_of(ruling: &Ruling) -> Option<&str> {
    ruling.detail.as_ref()?.input.as_deref()
}

/// `input`, if it is short enough to stand in a heading.
pub(super) fn inline(input: &str) -> Option<&str> {
    let input = input.trim_end();
    (!input.is_empty() && input.len() <= 48 && !input.contains('\n')).then_some(input)
}

/// The message and evidence of `ruling`, in harmless, styled lines.
pub(super) fn lines(ruling: &Ruling, input: Option<&str>) -> Vec<String> {
    let message = ruling.message.lines();
    let mut blocks = vec![message.map(|line| harmless_line(line).into()).collect()];
    let fault = ruling.detail.as_ref().and_then(|it| it.fault.as_ref());
    blocks.extend(fault.map(|fault| diagnostic("", fault)));
    blocks.extend(input.map(|input| start("input", input)));
    if let Some(detail) = &ruling.detail {
        blocks.extend(setup_of(detail).map(|(title, text)| start(&title, &text)));
        blocks.extend(detail.paths.as_ref().map(paths));
        blocks.push(diff(&detail.diff));
        blocks.extend(output_of(detail).map(|text| start("output", text)));
        let stderr = detail.stderr.as_ref();
        blocks.extend(stderr.map(|text| log(stderr_title(ruling), text)));
        blocks.extend(detail.warnings.iter().map(|it| diagnostic("warning: ", it)));
        blocks.extend(hints_of(detail).map(hint));
    }
    blocks.retain(|block: &Vec<String>| !block.is_empty());
    blocks.join(&String::new())
}

/// What the program was given besides its input, each with a title.
pub(super) fn setup_of(detail: &Detail) -> impl Iterator<Item = (String, String)> {
    let args = (!detail.args.is_empty()).then(|| ("arguments".to_owned(), arguments(&detail.args)));
    let files = detail.files.iter().map(|(name, text)| {
        let text = if text.trim().is_empty() {
            "(empty)"
        } else {
            text
        };
        (format!("the file {name}"), text.to_owned())
    });
    let dialogue = detail.interaction.clone().filter(|it| !it.is_empty());
    let dialogue = dialogue.map(|log| ("a right dialogue".to_owned(), log));
    args.into_iter().chain(files).chain(dialogue)
}

/// What to try: the author's advice first.
pub(super) fn hints_of(detail: &Detail) -> impl Iterator<Item = &str> {
    detail
        .test_hint
        .iter()
        .chain(&detail.hint)
        .map(String::as_str)
}

/// The start of the output, unless a diff or a path shows it better.
pub(super) fn output_of(detail: &Detail) -> Option<&str> {
    let has_path = (detail.paths.as_ref()).is_some_and(|paths| !paths.yours.is_empty());
    (detail.output.as_deref()).filter(|_| detail.diff.is_empty() && !has_path)
}

/// What `detail.stderr` holds.
pub(super) fn stderr_title(ruling: &Ruling) -> &'static str {
    match ruling.verdict {
        Verdict::CompileError => "compiler messages",
        _ => "standard error",
    }
}

fn diagnostic(label: &str, Diagnostic { message, place }: &Diagnostic) -> Vec<String> {
    let said = harmless_line(&format!("{label}{message}")).into_owned();
    let Some(SourceLine { file, line, text }) = place else {
        return vec![said];
    };
    vec![
        format!("{} {said}", paint(BOLD, &format!("{file}:{line}:"))),
        format!(
            "{} {}",
            paint(DIM, &format!("{line} |")),
            harmless_line(text)
        ),
    ]
}

fn hint(text: &str) -> Vec<String> {
    let labels = std::iter::successors(Some("hint:"), |_| Some("     "));
    let lines = labels.zip(text.lines());
    lines
        .map(|(label, line)| format!("{} {}", paint(CYAN, label), harmless_line(line)))
        .collect()
}

fn quoted(line: &str) -> String {
    let line = shortened(line, LINE_CHARS);
    format!("{} {}", paint(DIM, "|"), harmless_line(&line))
}

fn titled(title: &str, mut lines: Vec<String>) -> Vec<String> {
    if !lines.is_empty() {
        lines.insert(0, paint(DIM, title));
    }
    lines
}

/// The start of an input or an output.
fn start(title: &str, text: &str) -> Vec<String> {
    let mut rest = text.trim_end().lines();
    let mut lines: Vec<_> = rest.by_ref().take(START_LINES).map(quoted).collect();
    lines.extend(rest.next().map(|_| paint(DIM, "...")));
    titled(title, lines)
}

/// A long log loses its middle: compilers put what matters first, and tracebacks put it last.
fn log(title: &str, text: &str) -> Vec<String> {
    let mut lines: Vec<_> = text.trim_end().lines().map(quoted).collect();
    if lines.len() > LOG_LINES + 1 {
        let middle = LOG_LINES * 2 / 3..lines.len() - LOG_LINES / 3;
        lines.splice(middle, [paint(DIM, "...")]);
    }
    titled(title, lines)
}

fn diff(lines: &[DiffLine]) -> Vec<String> {
    let Some(last) = lines.iter().map(|line| line.number).max() else {
        return Vec::new();
    };
    let width = last.to_string().len();
    let legend = format!("{}  {}", paint(GREEN, "- answer"), paint(RED, "+ output"));
    let rows = lines.iter().map(|line| {
        let (style, sign) = match line.side {
            DiffSide::Both => (Style::new(), ' '),
            DiffSide::Answer => (GREEN, '-'),
            DiffSide::Output => (RED, '+'),
        };
        let number = paint(DIM, &format!("{:>width$} |", line.number));
        format!(
            "{number} {}",
            paint(style, &format!("{sign} {}", line.text))
        )
    });
    std::iter::once(legend).chain(rows).collect()
}

/// The submitted steps beside a shortest path, around the step where they part.
fn paths(paths: &PathComparison) -> Vec<String> {
    let numbers = || (paths.yours.iter().chain(&paths.shortest)).map(|step| step.number);
    let (Some(first), Some(last)) = (numbers().min(), numbers().max()) else {
        return Vec::new();
    };
    let focus = (paths.diverges_at).or(paths.yours.last().map(|step| step.number));
    let start = (focus.unwrap_or(first).saturating_sub(3))
        .min(last.saturating_sub(PATH_ROWS - 1))
        .max(first);
    let end = last.min(start.saturating_add(PATH_ROWS - 1));

    let cells = |steps: &[PathStep], number| match steps.iter().find(|step| step.number == number) {
        Some(PathStep { step, state, .. }) => [step.clone(), format!("{} {}", state[0], state[1])],
        None => Default::default(),
    };
    let titles = ["yours", &paths.vessels, "shortest", &paths.vessels].map(str::to_owned);
    let mut table = vec![titles.to_vec()];
    table.extend(
        (start..=end).map(|n| [cells(&paths.yours, n), cells(&paths.shortest, n)].concat()),
    );
    let shown = match (paths.yours.is_empty(), paths.shortest.is_empty()) {
        (true, _) => 2..4,
        (_, true) => 0..2,
        _ => 0..4,
    };
    let row = |label: &str, cells: &[String]| {
        let width = |column: usize| widest(table.iter().map(|row| row[column].as_str())) + 4;
        let cells = shown
            .clone()
            .map(|column| pad(&cells[column], width(column)));
        let digits = end.to_string().len().max(2);
        format!("{label:>digits$}  {}", cells.collect::<String>())
    };

    let mut lines = vec![paint(DIM, row("#", &table[0]).trim_end())];
    for (number, cells) in (start..=end).zip(&table[1..]) {
        let text = row(&number.to_string(), cells);
        lines.push(if paths.diverges_at == Some(number) {
            paint(BOLD, &text) + &paint(RED, &format!("<- {}", divergence(number)))
        } else {
            text.trim_end().to_owned()
        });
    }
    lines.extend(window(paths, start, end).map(|it| paint(DIM, &it)));
    lines
}

/// What a table of the steps from `start` to `end` has to say of itself, if it leaves any out.
pub(super) fn window(paths: &PathComparison, start: u64, end: u64) -> Option<String> {
    let longest = paths.yours_length.max(paths.shortest_length.unwrap_or(0));
    (start > 1 || end < longest)
        .then(|| format!("steps {start} to {end} of {}", grouped(longest.max(end))))
}

/// What is wrong with step `number`, the first to leave every shortest path.
pub(super) fn divergence(number: u64) -> String {
    match number {
        1 => "no shortest path starts with your step 1".to_owned(),
        _ => format!("your step {number} leaves every shortest path"),
    }
}
