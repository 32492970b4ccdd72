//! Tells a runtime that fails on every program from a program that fails.

use std::collections::HashMap;
use std::sync::Mutex;

use super::Session;
use super::session::lock;
use crate::language::Language;
use crate::model::Ruling;
use crate::sandbox::Exit;

/// For each language that has been tried, its fault if it has one.
#[derive(Default)]
pub struct Runtimes(Mutex<HashMap<String, Option<Ruling>>>);

impl Runtimes {
    /// The judge error to give in place of a crash, if a correct program crashes too.
    pub fn fault(&self, session: &Session<'_>, id: &str) -> Option<Ruling> {
        let language = session.judge.builder.catalog().get(id).ok()?;
        let mut tried = lock(&self.0);
        let fault = tried.entry(id.to_owned());
        fault
            .or_insert_with(|| try_sample(session, language))
            .clone()
    }
}

fn try_sample(session: &Session<'_>, language: &Language) -> Option<Ruling> {
    let mut sample = session.tool(&language.sample()?).ok()?;
    let run = sample.run(&[], &Language::SAMPLE_INPUT.into()).ok()?;
    (run.exit != Exit::Code(0)).then(|| {
        let reason = format!("it cannot run a correct program. {}", run.stderr.trim());
        language.broken(reason).ruling()
    })
}
