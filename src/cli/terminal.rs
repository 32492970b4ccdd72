//! Standard output and standard error. Colour and progress appear on a terminal only.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pourjudge::report::harmless;

use super::Failure;

/// Writes text that may hold styles to standard output.
pub fn print(text: &str) -> Result<(), Failure> {
    ignore_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
}

/// Lets `write` stream bytes to standard output, buffered and unchanged.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    ignore_closed_pipe(write(&mut stdout).and_then(|()| stdout.flush()))
}

/// A reader such as `head` may leave early. That changes neither the reports nor the exit code.
fn ignore_closed_pipe(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(format!(
            "cannot write to standard output: {error}"
        ))),
        _ => Ok(()),
    }
}

/// Says on standard error why the command failed.
pub fn error(message: &str) {
    tell("error", AnsiColor::Red, message);
}

/// Says on standard error what the user should know.
pub fn note(message: &str) {
    tell("note", AnsiColor::Cyan, message);
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().fg_color(Some(colour.into())).bold();
    let line = format!(
        "{style}{label}:{style:#} {}\n",
        harmless(message.trim_end())
    );
    // There is nowhere left to report a failure to.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// A bar that counts `unit`s up to `total`, with the time left. It clears itself when dropped.
pub fn progress(total: Option<u64>, unit: &str) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total),
            "{bar:30.cyan/dim} {human_pos}/{human_len} {prefix}, {eta} left {wide_msg}",
        ),
        None => (
            ProgressBar::no_length(),
            "{spinner:.cyan} {human_pos} {prefix} in {elapsed} {wide_msg}",
        ),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar
        .with_style(style.progress_chars("━╸─"))
        .with_prefix(unit.to_owned())
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// A [`progress`] bar that appears with the first count that it is given.
pub struct Bar {
    unit: &'static str,
    bar: OnceLock<ProgressBar>,
}

impl Bar {
    pub fn new(unit: &'static str) -> Self {
        let bar = OnceLock::new();
        Self { unit, bar }
    }

    pub fn show(&self, done: u64, total: Option<u64>) {
        let start = || {
            // What an earlier run did says nothing about the time left.
            let bar = progress(total, self.unit).with_position(done);
            bar.reset_eta();
            bar
        };
        self.bar.get_or_init(start).set_position(done);
    }
}
