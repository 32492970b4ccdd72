//! The one key that says what a stored result depends on.

use std::io;

use serde::Serialize;

use crate::judge::{Detected, Session};
use crate::model::{Isolation, Limits, Source, digest};

/// The program's half of the key.
#[derive(Clone, Default, Serialize)]
pub struct ProgramKey {
    /// The hash of its files' paths and contents.
    pub hash: String,
    /// The language and the entry that it states.
    pub language: Option<String>,
    pub entry: Option<String>,
    /// The fingerprint of the compiler, with its flags.
    pub toolchain: Option<String>,
}

impl ProgramKey {
    /// A program that cannot be read has no hash, and gets a judge error that is never reused.
    pub fn new(source: &Source, detected: &Detected) -> Self {
        Self {
            hash: source.hash().map(|it| it.to_string()).unwrap_or_default(),
            language: source.language.clone(),
            entry: source.entry.clone(),
            toolchain: (detected.identity.as_ref()).map(|it| it.fingerprint.clone()),
        }
    }
}

/// The other half: how every program is judged on one problem.
#[derive(Clone, Serialize)]
pub struct Conditions {
    pub(super) checker: String,
    pub(super) limits: Limits,
    pub(super) isolation: Isolation,
    pub(super) version: &'static str,
}

/// Whose a stored result is, and what it rests on.
#[derive(Clone)]
pub struct Basis {
    /// Its name in the store. Subjects share no results, so that one regrade never moves another.
    pub subject: String,
    /// While this holds, so does the result of each test with the same fingerprint.
    pub(super) key: String,
    /// While this holds, so does the whole result.
    pub(super) stamp: String,
}

impl Basis {
    /// The basis of a result that is only reported, and never reused.
    pub fn unknown(subject: String) -> Self {
        let (key, stamp) = Default::default();
        Self {
            subject,
            key,
            stamp,
        }
    }
}

/// Something that all shards of a job must have in common: the words for a difference, as in
/// "it has other tests", and a hash.
pub type Input = (String, String);

impl Conditions {
    pub fn of(session: &Session<'_>) -> io::Result<Self> {
        Ok(Self {
            checker: session.problem().checker_fingerprint()?,
            limits: session.context.limits,
            isolation: session.context.judge.isolation(),
            version: env!("CARGO_PKG_VERSION"),
        })
    }

    /// The basis of a result of `program`. `rest` is all else that the whole result depends on.
    pub fn basis(&self, subject: &str, program: &ProgramKey, rest: &impl Serialize) -> Basis {
        let key = digest(&(program, self));
        let stamp = digest(&(&key, rest));
        let subject = subject.to_owned();
        Basis {
            subject,
            key,
            stamp,
        }
    }

    /// What the shards that judge on `problem` must have in common.
    pub fn inputs(&self, problem: &str) -> [Input; 2] {
        [
            (
                format!("another checker for {problem}"),
                self.checker.clone(),
            ),
            (format!("other limits for {problem}"), digest(&self.limits)),
        ]
    }
}
