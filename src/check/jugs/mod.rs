//! The path verifier: replays every step of an output, so that any valid answer passes.
//!
//! A right answer costs one pass over its bytes. The search runs only to explain a wrong one.

mod compare;
mod explain;
mod fault;
mod lexer;
#[cfg(test)]
mod tests;
mod trail;

use std::io::BufRead;

use self::fault::{Fault, Position};
use self::lexer::{Lexer, Token};
use self::trail::Trail;
use crate::jugs::{Answer, Case, Rules};
use crate::model::{Cause, Ruling, Verdict};

/// Judges `output` as the answer to `input`. An input outside the problem's bounds is `JE`.
pub(super) fn output(rules: &Rules, input: &[u8], output: impl BufRead) -> Ruling {
    match rules.parse(input) {
        Ok(cases) => Verifier::new(rules, &cases, output).verify(),
        Err(error) => Ruling::failed(Cause::Problem, format!("The input is not legal: {error}.")),
    }
}

struct Verifier<'a, R> {
    rules: &'a Rules,
    cases: &'a [Case],
    /// Which of the cases is being answered.
    index: usize,
    lexer: Lexer<'a, R>,
    trail: Trail,
}

impl<'a, R: BufRead> Verifier<'a, R> {
    fn new(rules: &'a Rules, cases: &'a [Case], output: R) -> Self {
        Self {
            rules,
            cases,
            index: 0,
            lexer: Lexer::new(rules, output),
            trail: Trail::default(),
        }
    }

    /// The first fault in reading order decides. A misspelling counts only if there is no other.
    fn verify(mut self) -> Ruling {
        match (self.answers(), &self.lexer.misspelling) {
            (Ok(()), None) => Ruling::plain(Verdict::Accepted),
            (Ok(()), Some(misspelling)) => explain::misspelling(misspelling),
            (Err(fault), _) => Position {
                rules: self.rules,
                case: self.cases[self.index],
                number: self.index + 1,
                cases: self.cases.len(),
                trail: &self.trail,
                line: self.lexer.line,
                text: self.lexer.text(),
            }
            .explain(&fault),
        }
    }

    fn answers(&mut self) -> Result<(), Fault> {
        let mut next = self.lexer.next()?;
        for index in 0..self.cases.len() {
            self.index = index;
            next = self.answer(self.cases[index], next)?;
        }
        match next {
            Token::End => Ok(()),
            _ => Err(Fault::Extra),
        }
    }

    /// Checks the answer that starts with `first`, and returns the token after it.
    fn answer(&mut self, case: Case, first: Token) -> Result<Token, Fault> {
        let fewest = self.rules.fewest_steps(case).map(u64::from);
        self.trail.restart(self.lexer.line, fewest);
        let (count, mut next) = match (first, self.rules.answer) {
            (Token::End, _) => return Err(Fault::NoAnswer),
            (Token::Impossible, _) if fewest.is_some() => return Err(Fault::FalseImpossible),
            (Token::Impossible, _) => return Ok(self.lexer.next()?),
            (_, Answer::Steps) => (None, first),
            (Token::Number(count), _) => (Some(count), self.lexer.next()?),
            _ => return Err(Fault::NoCount),
        };
        if self.rules.answer != Answer::Count {
            while let Token::Step(step) = next {
                self.trail.take(step, case, self.lexer.line);
                next = self.lexer.next()?;
            }
        }
        if self.interrupts(next, case, count) {
            return Err(Fault::UnknownStep);
        }
        let Some(fewest) = fewest else {
            return Err(Fault::SolvedImpossible);
        };
        let length = match self.rules.answer {
            Answer::Count => fewest,
            Answer::Steps | Answer::CountAndSteps => self.trail.length,
        };
        if let Some(printed) = count.filter(|&count| count != length) {
            return Err(Fault::WrongCount(printed));
        }
        if self.rules.ending.is_some() && next == Token::End {
            return Err(Fault::NoEnding);
        }
        if self.rules.answer != Answer::Count && !self.has_arrived(case) {
            return Err(Fault::MissedTarget);
        }
        if self.rules.shortest && length > fewest {
            return Err(Fault::NotShortest);
        }
        match self.rules.ending {
            Some(_) => Ok(self.lexer.next()?),
            None => Ok(next),
        }
    }

    /// Whether `token`, which is not a step, stands inside the answer instead of after it.
    fn interrupts(&self, token: Token, case: Case, count: Option<u64>) -> bool {
        let may_start_next_answer = token != Token::Unknown && self.index + 1 < self.cases.len();
        match (token, count) {
            (Token::End | Token::Ending, _) => false,
            _ if self.rules.ending.is_some() => true,
            _ if self.rules.answer == Answer::Count || may_start_next_answer => false,
            (_, Some(count)) => self.trail.length < count,
            (_, None) => !self.has_arrived(case),
        }
    }

    fn has_arrived(&self, case: Case) -> bool {
        self.rules.goal.is_met(self.trail.state, case.target)
    }
}
