//! What the verifier found wrong, and where.

use std::io;

use super::trail::Trail;
use crate::jugs::{Case, Rules};

/// What is wrong with an output, before it is put into words.
#[derive(Debug)]
pub(super) enum Fault {
    Unreadable(io::Error),
    /// The output ends where an answer should start.
    NoAnswer,
    /// The current line stands where the number of steps should.
    NoCount,
    /// The current line stands where a step should.
    UnknownStep,
    /// The output ends without the line that closes an answer.
    NoEnding,
    /// This number of steps was printed, and is not the one expected.
    WrongCount(u64),
    MissedTarget,
    NotShortest,
    FalseImpossible,
    SolvedImpossible,
    /// The current line follows the last answer.
    Extra,
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

/// Where the verifier stood when it found a fault.
pub(super) struct Position<'a> {
    pub(super) rules: &'a Rules,
    pub(super) case: Case,
    /// Which of the input's `cases` it is, counted from 1.
    pub(super) number: usize,
    pub(super) cases: usize,
    pub(super) trail: &'a Trail,
    /// The number and the text of the latest line read.
    pub(super) line: u64,
    pub(super) text: &'a [u8],
}
