//! Puts a fault into words that a student can act on.

use super::compare::{Reference, slip};
use super::fault::{Fault, Position};
use super::lexer::Misspelling;
use crate::jugs::{Answer, Goal, Step};
use crate::model::excerpt::shortened;
use crate::model::{Cause, Ruling};

/// The most characters of a line that a message quotes.
const LONGEST_QUOTE: usize = 60;

/// A fault in words.
struct Explanation {
    cause: Cause,
    message: String,
    line: Option<u64>,
    hint: Option<String>,
}

impl Explanation {
    fn new(cause: Cause, line: impl Into<Option<u64>>, message: String) -> Self {
        Self {
            cause,
            message,
            line: line.into(),
            hint: None,
        }
    }

    fn hint(self, hint: Option<String>) -> Self {
        Self { hint, ..self }
    }
}

impl Position<'_> {
    pub(super) fn explain(&self, fault: &Fault) -> Ruling {
        let reference = Reference::new(self);
        let finding = match fault {
            Fault::Unreadable(error) => {
                return Ruling::failed(Cause::Host, format!("Cannot read the output: {error}."));
            }
            Fault::NoAnswer => self.no_answer(),
            Fault::NoCount => self.no_count(),
            Fault::UnknownStep => self.unknown_step(),
            Fault::NoEnding => self.no_ending(),
            Fault::WrongCount(printed) => self.wrong_count(*printed, &reference),
            Fault::MissedTarget => self.missed_target(),
            Fault::NotShortest => self.not_shortest(&reference),
            Fault::FalseImpossible => self.false_impossible(&reference),
            Fault::SolvedImpossible => self.solved_impossible(),
            Fault::Extra => self.extra(),
        };
        let message = match self.cases {
            cases if cases == 1 || matches!(fault, Fault::Extra) => finding.message,
            cases => format!("Case {} of {cases}: {}", self.number, finding.message),
        };
        let mut ruling = Ruling::failed(finding.cause, message);
        let detail = ruling.detail_mut();
        detail.input = Some(self.case.to_string());
        detail.line = finding.line;
        detail.hint = finding.hint;
        if !matches!(fault, Fault::NoAnswer | Fault::NoCount | Fault::Extra) {
            // Where any path will do, leaving the shortest ones is no mistake.
            let at_divergence = self.rules.shortest && !matches!(fault, Fault::UnknownStep);
            detail.paths = Some(reference.compare(self, at_divergence));
        }
        ruling
    }

    fn no_answer(&self) -> Explanation {
        if self.number == 1 {
            return Explanation::new(Cause::NoOutput, None, Cause::NoOutput.summary().into());
        }
        let message = format!("The output ends after line {}, with no answer.", self.line);
        let hint =
            (self.number == 2).then(|| "An input holds several cases: answer them all.".into());
        Explanation::new(Cause::MissingOutput, self.line, message).hint(hint)
    }

    fn no_count(&self) -> Explanation {
        let other = self.rules.impossible.as_ref();
        let other = other.map_or(String::new(), |word| format!(" or `{}`", word.as_str()));
        let (line, found) = (self.line, quote(self.text));
        let message = format!("Line {line} must be the number of steps{other}, but it is {found}.");
        if Step::ALL
            .map(|step| self.rules.spelling(step).as_bytes())
            .contains(&self.text)
        {
            return Explanation::new(Cause::WrongCount, line, message);
        }
        Explanation::new(Cause::UnknownStep, line, message).hint(Some(self.stray_line_hint()))
    }

    fn unknown_step(&self) -> Explanation {
        let mut words = Step::ALL.map(|step| self.rules.spelling(step)).to_vec();
        words.extend(self.rules.ending.as_ref().map(|word| word.as_str()));
        let message = format!(
            "Line {}, {}, is not a step; at that point {}. It must be one of: {}.",
            self.line,
            quote(self.text),
            self.contents(),
            words.join(", ")
        );
        Explanation::new(Cause::UnknownStep, self.line, message).hint(Some(self.stray_line_hint()))
    }

    fn stray_line_hint(&self) -> String {
        let hint = match self.text {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "The output is UTF-16 text. It must be UTF-8.",
            text if !text.is_ascii() => "The line holds characters that are not ASCII.",
            _ => "Print only the answer. Prompts and debugging lines belong on standard error.",
        };
        hint.into()
    }

    fn no_ending(&self) -> Explanation {
        let ending = self.rules.ending.as_ref().map_or("", |word| word.as_str());
        let message = match self.rules.answer {
            Answer::Count => format!("The output ends without `{ending}`."),
            _ => format!(
                "The output ends after {}, without `{ending}`; at that point {}.",
                steps(self.trail.length),
                self.contents()
            ),
        };
        Explanation::new(Cause::MissingOutput, self.line, message)
    }

    fn wrong_count(&self, printed: u64, reference: &Reference) -> Explanation {
        let (line, length, claim) = (self.trail.start, self.trail.length, steps(printed));
        if self.rules.answer == Answer::Count {
            let (target, fewest) = (self.target(), reference.steps.len());
            let message =
                format!("Line {line} says {claim}, but the fewest for {target} is {fewest}.");
            return Explanation::new(Cause::WrongCount, line, message);
        }
        let is_met = |state| self.rules.goal.is_met(state, self.case.target);
        let last_counted = self.trail.kept.windows(2).find(|pair| {
            pair[0].number == printed && pair[1].number == printed + 1 && is_met(pair[0].state)
        });
        if let Some([_, surplus]) = last_counted {
            let message = format!(
                "The answer is complete after the {claim} that line {line} announces, \
                 but line {} holds another.",
                surplus.line
            );
            return Explanation::new(Cause::ExtraOutput, surplus.line, message);
        }
        let cut_short = length < printed && !is_met(self.trail.state);
        let cause = if cut_short {
            Cause::MissingOutput
        } else {
            Cause::WrongCount
        };
        let message = format!(
            "Line {line} announces {claim}, but the answer has {length}; in the end {}.",
            self.contents()
        );
        Explanation::new(cause, line, message).hint(slip(self).filter(|_| cut_short))
    }

    fn missed_target(&self) -> Explanation {
        let (trail, target) = (self.trail, self.target());
        let [first, second] = self.rules.names.each_ref().map(|name| name.as_str());
        let wanted = match self.rules.goal {
            Goal::Either => format!("One of them must hold {target}"),
            Goal::Second if trail.state[0] == self.case.target => {
                format!("The target must be in {second}, not in {first}")
            }
            Goal::Second => format!("The target is {target} in {second}"),
        };
        let (length, contents) = (steps(trail.length), self.contents());
        let message = format!("After your {length}, {contents}. {wanted}.");
        let passed = trail
            .first_sighting
            .filter(|_| !trail.state.contains(&self.case.target));
        let passed = passed.map(|number| {
            format!("You had {target} after step {number}, but only the end counts.")
        });
        let line = trail.kept.last().map_or(self.line, |taken| taken.line);
        Explanation::new(Cause::MissedTarget, line, message).hint(slip(self).or(passed))
    }

    fn not_shortest(&self, reference: &Reference) -> Explanation {
        let (length, target, fewest) = (self.trail.length, self.target(), reference.steps.len());
        let verb = if fewest == 1 { "is" } else { "are" };
        let mut message =
            format!("Your {length} steps do reach {target}, but {fewest} {verb} enough.");
        if let Some(taken) = reference.divergence {
            message += &format!(
                " Step {}, `{}` on line {}, is the first that is on no shortest path.",
                taken.number,
                self.rules.spelling(taken.step),
                taken.line
            );
        }
        let line = reference.divergence.map(|taken| taken.line);
        Explanation::new(Cause::NotShortest, line, message)
    }

    fn false_impossible(&self, reference: &Reference) -> Explanation {
        let message = format!(
            "Line {} says {}, but {} can be measured in {}.",
            self.line,
            quote(self.text),
            self.target(),
            steps(reference.steps.len() as u64)
        );
        Explanation::new(Cause::FalseImpossible, self.line, message)
    }

    fn solved_impossible(&self) -> Explanation {
        let (rules, case) = (self.rules, self.case);
        let vessels = rules.vessels.as_str();
        let reason = match rules.goal {
            _ if case.target <= rules.goal.largest_target(case) => {
                format!(
                    "these {vessels} only ever hold multiples of {}",
                    case.unit()
                )
            }
            Goal::Either => format!("neither of the {vessels} holds that much"),
            Goal::Second => format!("{} does not hold that much", rules.names[1].as_str()),
        };
        let word = rules.impossible.as_ref().map_or("", |word| word.as_str());
        let mut message = format!(
            "The answer is `{word}`: {} cannot be measured, as {reason}.",
            self.target()
        );
        if self.trail.length > 0 {
            message += &format!(
                " After your {}, {}.",
                steps(self.trail.length),
                self.contents()
            );
        }
        Explanation::new(Cause::SolvedImpossible, self.trail.start, message)
    }

    fn extra(&self) -> Explanation {
        let answer = if self.cases == 1 {
            "answer"
        } else {
            "last answer"
        };
        let (line, found) = (self.line, quote(self.text));
        let message =
            format!("The output must end after the {answer}, but line {line} is {found}.");
        Explanation::new(Cause::ExtraOutput, line, message).hint(Some(self.stray_line_hint()))
    }

    fn target(&self) -> String {
        match self.case.target {
            1 => "1 litre".into(),
            target => format!("{target} litres"),
        }
    }

    fn contents(&self) -> String {
        let [first, second] = self.trail.state;
        format!(
            "the {} hold {first} and {second}",
            self.rules.vessels.as_str()
        )
    }
}

pub(super) fn misspelling(misspelling: &Misspelling) -> Ruling {
    let (line, found) = (misspelling.line, quote(&misspelling.found));
    let mend = match &misspelling.expected {
        Some(expected) => format!("must be written `{expected}`"),
        None => "must be split, with each part on a line of its own".into(),
    };
    let message = format!("The answer is right, but line {line}, {found}, {mend}.");
    let mut ruling = Ruling::failed(Cause::Presentation, message);
    ruling.detail_mut().line = Some(line);
    ruling
}

fn steps(count: u64) -> String {
    match count {
        1 => "1 step".into(),
        _ => format!("{count} steps"),
    }
}

fn quote(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    format!("`{}`", shortened(&text, LONGEST_QUOTE))
}
