//! Tells a runtime that fails on every program from a program that fails.

use std::collections::HashMap;
use std::sync::Mutex;

use super::context::Context;
use super::pool::lock;
use super::tool::Tool;
use super::verdict::size;
use crate::language::{Language, Profile};
use crate::model::{Cause, Ruling, Verdict};
use crate::sandbox::Exit;

/// For each language that has been tried, how a small correct program did.
#[derive(Default)]
pub struct Runtimes(Mutex<HashMap<String, Option<SampleRun>>>);

#[derive(Clone)]
struct SampleRun {
    /// Its standard error, if it crashed.
    crash: Option<String>,
    /// The memory that it took beyond the language's allowance.
    overhead: u64,
}

impl Runtimes {
    /// The judge error to give in place of `RE` or `MLE`, if a correct program fares no better.
    pub fn fault(&self, context: &Context<'_>, id: &str, verdict: Verdict) -> Option<Ruling> {
        let language = context.judge.builder().catalog().get(id).ok()?;
        let sample = self.sample_run(context, language)?;
        if verdict == Verdict::RuntimeError {
            let reason = format!("it cannot run a correct program. {}", sample.crash?);
            return Some(language.broken(reason).ruling());
        }
        (sample.overhead > context.limits.memory_bytes / 4).then(|| {
            let (name, overhead) = (&language.name, size(sample.overhead));
            let message = format!(
                "On this host even the smallest {name} program takes {overhead} of the memory limit. Raise the limit."
            );
            Ruling::failed(Cause::Host, message)
        })
    }

    /// Whether a correct program in the language runs to its end.
    pub fn works(&self, context: &Context<'_>, id: &str) -> bool {
        let language = context.judge.builder().catalog().get(id).ok();
        let sample = language.and_then(|language| self.sample_run(context, language));
        sample.is_some_and(|sample| sample.crash.is_none())
    }

    fn sample_run(&self, context: &Context<'_>, language: &Language) -> Option<SampleRun> {
        let mut tried = lock(&self.0);
        let sample = tried.entry(language.id.clone());
        sample
            .or_insert_with(|| try_sample(context, language))
            .clone()
    }
}

fn try_sample(context: &Context<'_>, language: &Language) -> Option<SampleRun> {
    let mut sample = Tool::build(context, &language.sample()?, Profile::Plain).ok()?;
    let run = sample.run(&[], &Language::SAMPLE_INPUT.into()).ok()?;
    Some(SampleRun {
        crash: (run.exit != Exit::Code(0)).then(|| run.stderr.trim().to_owned()),
        overhead: run.memory.saturating_sub(language.allowance()),
    })
}
