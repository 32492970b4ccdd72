//! Decides whether an output is right and, if not, why.

mod compare;
mod dialogue;
mod diff;
mod jugs;
pub mod program;
mod text;
mod unit;
mod unseen;
mod value;

use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};

use self::text::CleanText;
use crate::archive::text::{BYTE_ORDER_MARK, decode_lines};
use crate::model::{Cause, Data, Ruling, Verdict};
use crate::problem::{Checker, Comparison, Extent, Problem, Spacing, Test, TestKind};

/// A longer output or answer is no dialogue with a person.
const LONGEST_DIALOGUE: u64 = 64 << 10;

const PROMPT_HINT: &str = "Print only the answer. Leave out prompts such as \"Enter a number:\", or write them to standard error.";

/// Judges `output`, which is at its start, by the problem's built-in checker.
///
/// A problem that is checked by a program gets `JE`: only a judge can run one.
pub fn output(problem: &Problem, test: &Test, output: impl BufRead + Seek) -> Ruling {
    let ruling = match &problem.checker {
        Checker::Compare(usual) => compare(
            problem,
            test,
            test.handling.comparison.unwrap_or(*usual),
            output,
        ),
        Checker::Jugs(rules) => test
            .input
            .read()
            .map(|input| jugs::output(rules, &input, output)),
        Checker::Programs(_) | Checker::Interactor => Ok(Ruling::failed(
            Cause::Problem,
            "This problem is checked by a program.",
        )),
    };
    match ruling {
        Ok(ruling)
            if ruling.verdict == Verdict::PresentationError
                && problem.accept_presentation_errors =>
        {
            Ruling::plain(Verdict::Accepted)
        }
        Ok(ruling) => ruling,
        Err(error) => {
            let message = format!("Cannot read {} or the output for it: {error}", test.name);
            Ruling::failed(Cause::Host, message)
        }
    }
}

/// The input as a program gets it: UTF-8 with no byte order mark or CRLF.
///
/// An answer belongs to the input as it ends, so only a problem without answer files has a missing
/// last line feed added.
pub fn input(problem: &Problem, test: &Test) -> io::Result<Box<dyn BufRead + Send>> {
    let needs_none = !matches!(problem.checker, Checker::Compare(_));
    cleaned(problem, &test.input, needs_none && test.answer.is_none())
}

/// Writes a right output for `test`: its answer, or else that of the reference solver for jugs.
pub fn write_answer(problem: &Problem, test: &Test, mut to: impl Write) -> io::Result<()> {
    let Some(rules) = problem.jug_rules().filter(|_| test.answer.is_none()) else {
        return io::copy(&mut answer(problem, test)?, &mut to).map(drop);
    };
    let cases = rules.parse(&test.input.read()?).map_err(io::Error::other)?;
    (cases.into_iter()).try_for_each(|case| rules.write_answer(case, &mut to))
}

/// The answer as a checker gets it, with no byte order mark or CRLF; empty if there is none.
pub fn answer(problem: &Problem, test: &Test) -> io::Result<Box<dyn BufRead + Send>> {
    match &test.answer {
        Some(answer) => cleaned(problem, answer, false),
        None => Ok(Box::new(io::empty())),
    }
}

fn cleaned(problem: &Problem, data: &Data, end_line: bool) -> io::Result<Box<dyn BufRead + Send>> {
    match problem.io.binary {
        true => data.open(),
        false => Ok(Box::new(CleanText::open(data, end_line)?)),
    }
}

fn compare(
    problem: &Problem,
    test: &Test,
    comparison: Comparison,
    mut output: impl BufRead + Seek,
) -> io::Result<Ruling> {
    if test.kind().is_unit_test() {
        return Ok(unit::check(&text_of(output.take(unit::LONGEST_OUTPUT))?));
    }
    if test.is_exit_code_only() {
        return Ok(Ruling::plain(Verdict::Accepted));
    }
    if test.answer.is_none() {
        let message = format!("The test {} has no answer to compare with.", test.name);
        return Ok(Ruling::failed(Cause::Problem, message));
    }
    if test.kind() == TestKind::Call {
        let answer = text_of(answer(problem, test)?)?;
        let output = text_of(output.take(value::longest_output(answer.len())))?;
        return Ok(value::check(comparison.tolerance, &answer, &output));
    }
    if comparison.extent != Extent::Whole {
        let (answer, output) = (text_of(answer(problem, test)?)?, text_of(output)?);
        return Ok(match comparison.extent {
            Extent::Pattern => dialogue::pattern(comparison, &answer, &output),
            _ => dialogue::ending(comparison, &answer, &output),
        });
    }
    let mut start = 0;
    if comparison.spacing != Spacing::Exact && output.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        start = BYTE_ORDER_MARK.len();
        output.consume(start);
    }
    match compare::first_difference(comparison, answer(problem, test)?, output.by_ref())? {
        None => Ok(Ruling::plain(Verdict::Accepted)),
        Some(difference) => {
            output.seek(SeekFrom::Start(start as u64))?;
            let mut ruling =
                diff::explain(comparison, &difference, answer(problem, test)?, &mut output)?;
            if ruling.verdict == Verdict::WrongAnswer
                && has_only_prompts_added(problem, test, comparison, output)?
            {
                ruling.cause = Some(Cause::Prompt);
                ruling.advise(PROMPT_HINT);
            }
            Ok(ruling)
        }
    }
}

/// Adds a hint to a checker program's rejection of an `output` that is the answer with prompts.
pub fn name_prompts(
    problem: &Problem,
    test: &Test,
    output: impl BufRead + Seek,
    ruling: &mut Ruling,
) {
    let comparison = Comparison::default();
    if ruling.verdict.is_failure()
        && !(test.hidden && problem.hidden_answers_are_hints)
        && has_only_prompts_added(problem, test, comparison, output).unwrap_or(false)
    {
        ruling.advise(PROMPT_HINT);
    }
}

fn has_only_prompts_added(
    problem: &Problem,
    test: &Test,
    comparison: Comparison,
    mut output: impl BufRead + Seek,
) -> io::Result<bool> {
    if output.seek(SeekFrom::End(0))? > LONGEST_DIALOGUE {
        return Ok(false);
    }
    output.rewind()?;
    let answer = text_of(answer(problem, test)?.take(2 * LONGEST_DIALOGUE))?;
    Ok(dialogue::has_only_prompts_added(
        &text_of(output)?,
        &answer,
        comparison,
    ))
}

fn text_of(mut content: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    content.read_to_end(&mut bytes)?;
    Ok(decode_lines(&bytes))
}
