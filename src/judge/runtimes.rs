//! Tells a runtime that fails on every program from a program that fails.

use super::context::Context;
use super::host::SampleRun;
use super::pool::lock;
use super::tool::Tool;
use super::verdict::size;
use crate::language::{Language, Profile};
use crate::model::{Cause, Ruling, Verdict};
use crate::sandbox::Exit;

impl Context<'_> {
    /// The judge error to give in place of `RE` or `MLE`, if a correct program fares no better.
    pub fn runtime_fault(&self, id: &str, verdict: Verdict) -> Option<Ruling> {
        let language = self.judge.builder().catalog().get(id).ok()?;
        let sample = self.sample_run(language)?;
        if verdict == Verdict::RuntimeError {
            let reason = format!("it cannot run a correct program. {}", sample.crash?);
            return Some(language.broken(reason).ruling());
        }
        (sample.overhead > self.limits.memory_bytes / 4).then(|| {
            let (name, overhead) = (&language.name, size(sample.overhead));
            let message = format!(
                "On this host even the smallest {name} program takes {overhead} of the memory limit. Raise the limit."
            );
            Ruling::failed(Cause::Host, message)
        })
    }

    /// Whether a correct program in the language runs to its end.
    pub fn runtime_works(&self, id: &str) -> bool {
        let language = self.judge.builder().catalog().get(id).ok();
        let sample = language.and_then(|language| self.sample_run(language));
        sample.is_some_and(|sample| sample.crash.is_none())
    }

    fn sample_run(&self, language: &Language) -> Option<SampleRun> {
        let mut tried = lock(&self.judge.sample_runs);
        let sample = tried.entry(language.id.clone());
        sample.or_insert_with(|| try_sample(self, language)).clone()
    }
}

fn try_sample(context: &Context<'_>, language: &Language) -> Option<SampleRun> {
    let mut sample = Tool::build(context, &language.sample()?, Profile::Plain).ok()?;
    sample.stay_cold();
    let run = sample.run(&[], &Language::SAMPLE_INPUT.into()).ok()?;
    Some(SampleRun {
        crash: (run.exit != Exit::Code(0)).then(|| run.stderr.trim().to_owned()),
        overhead: run.memory.saturating_sub(language.allowance()),
    })
}
