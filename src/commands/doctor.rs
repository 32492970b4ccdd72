//! Examines the host: what it can isolate, and which languages work on it.

use std::path::PathBuf;

use serde::Serialize;

use crate::judge::{Judge, JudgeError, Settings};
use crate::language::{BuildError, Catalog, Language};
use crate::model::{Isolation, Limits, MIB, Ruling, SCHEMA, Source};
use crate::problem::{Origin, Problem, Test};
use crate::sandbox::Probe;

const NAMESPACES_FIX: &str = "Allow unprivileged user namespaces. The sysctl that forbids them is \
    kernel.apparmor_restrict_unprivileged_userns on Ubuntu, and kernel.unprivileged_userns_clone or \
    user.max_user_namespaces elsewhere; in Docker it is the default seccomp profile.";
const LANDLOCK_FIX: &str = "Use Linux 5.13 or later with `landlock` in its `lsm=` boot option, \
    and Docker 23 or later if this is a container.";
const SANITIZER_FIX: &str = "No verdict depends on them. They need GCC with its static libraries: \
    `apt install gcc` or `dnf install libasan-static libubsan-static`, and no `ulimit -v`.";
const WARM_FIX: &str = "Its programs start cold, which is slower and gives the same verdicts.";
const LIMITS_FIX: &str = "A failure that such a limit may have caused is JE. Start pourjudge from a \
    shell or a job that does not lower it.";

/// What to examine.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The languages that must work. With none named, those that are installed must.
    pub languages: Vec<String>,
    /// Whether to build what speeds each language up, such as a precompiled header.
    pub prepare: bool,
}

/// What was found.
#[derive(Clone, Debug, Serialize)]
pub struct Checkup {
    /// The version of this document.
    pub schema: u32,
    /// Whether programs can be confined and every language that must work does.
    pub healthy: bool,
    /// How programs are confined here; null if they cannot be.
    pub isolation: Option<Isolation>,
    /// Isolation by namespaces.
    pub namespaces: Health,
    /// Isolation by Landlock.
    pub landlock: Health,
    /// The hard limits that pourjudge was started under, against the needs of a usual problem.
    pub limits: Health,
    /// The build cache.
    pub cache: Health,
    /// Where the user's changes to the languages are read from.
    pub config: Option<String>,
    /// Each language.
    pub languages: Vec<LanguageHealth>,
}

/// The state of one thing that judging rests on.
#[derive(Clone, Debug, Serialize)]
pub struct Health {
    /// Whether it works.
    pub status: Condition,
    /// What it is or, if it does not work, why.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
}

/// Whether something works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// It was tried and works.
    Ok,
    /// A language whose toolchain is there, but which has no sample program to try.
    Untested,
    /// It is not there.
    Missing,
    /// It is there and does not work.
    Broken,
}

/// The state of one language.
#[derive(Clone, Debug, Serialize)]
pub struct LanguageHealth {
    /// Its id.
    pub id: String,
    /// Its compiler or interpreter.
    pub path: Option<String>,
    /// The version of that.
    pub version: Option<String>,
    /// The outcome of judging its sample program.
    #[serde(flatten)]
    pub health: Health,
    /// Whether a crash gets its line, for a working language that needs a sanitizer for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sanitizer: Option<Health>,
    /// Whether its runs start warm, for a working language whose runtime can be forked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm_starts: Option<Health>,
}

impl Health {
    fn new(status: Condition, message: impl ToString, fix: Option<&str>) -> Self {
        Self {
            status,
            message: message.to_string(),
            fix: fix.filter(|fix| !fix.is_empty()).map(str::to_owned),
        }
    }

    fn of(outcome: Result<String, String>, otherwise: Condition, fix: &str) -> Self {
        match outcome {
            Ok(message) => Self::new(Condition::Ok, message, None),
            Err(reason) => Self::new(otherwise, reason, Some(fix)),
        }
    }
}

/// Tries the sandbox, and judges a small correct program in each language.
pub fn examine(request: &Request) -> Result<Checkup, JudgeError> {
    let host = Probe::start().finish();
    let isolation = host.isolation().ok();
    // The samples are our own or the user's, so they are safe to try on any host.
    let judge = Judge::new(Settings {
        sandbox: isolation.is_some(),
        warm_starts: false,
        ..Settings::default()
    })?;
    let catalog = judge.builder().catalog();
    let named = request.languages.iter().map(|id| Ok(&**catalog.get(id)?));
    let mut chosen: Vec<&Language> = named.collect::<Result<_, JudgeError>>()?;
    if chosen.is_empty() {
        chosen = catalog.languages().collect();
        chosen.sort_by_key(|language| &language.id);
    }
    let languages = (judge.pool).map(&chosen, |language| {
        try_language(&judge, language, request.prepare)
    });

    let shown = |path: PathBuf| path.display().to_string();
    let cache = (judge.builder().cache_folder()).map(|path| shown(path.into()));
    let is_fine = |language: &LanguageHealth| match language.health.status {
        Condition::Ok | Condition::Untested => true,
        Condition::Missing => request.languages.is_empty(),
        Condition::Broken => false,
    };
    Ok(Checkup {
        schema: SCHEMA,
        healthy: isolation.is_some() && cache.is_ok() && languages.iter().all(is_fine),
        isolation,
        namespaces: Health::of(
            host.namespaces
                .map(|()| "a whole sandbox was set up".to_owned()),
            Condition::Missing,
            NAMESPACES_FIX,
        ),
        landlock: Health::of(
            host.landlock_abi.map(|abi| format!("version {abi}")),
            Condition::Missing,
            LANDLOCK_FIX,
        ),
        limits: Health::of(hard_limits(), Condition::Missing, LIMITS_FIX),
        cache: Health::of(
            cache.map_err(|error| error.to_string()),
            Condition::Broken,
            "Set XDG_CACHE_HOME to a folder that you can write to and run programs from.",
        ),
        config: Catalog::config_path().map(shown),
        languages,
    })
}

fn hard_limits() -> Result<String, String> {
    let low = Judge::low_limits(Limits::default());
    match low.is_empty() {
        true => Ok("no `ulimit` is below what a usual problem needs".to_owned()),
        false => Err(low
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("\n")),
    }
}

fn try_language(judge: &Judge, language: &Language, prepare: bool) -> LanguageHealth {
    let toolchain = judge.builder().toolchain(language);
    let ready = toolchain
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|toolchain| {
            if prepare {
                judge.builder().prepare(language)?;
            }
            Ok(toolchain)
        });
    let health = match ready {
        Ok(toolchain) => try_sample(judge, language, &toolchain.version),
        Err(BuildError::NotInstalled {
            command, install, ..
        }) => Health::new(
            Condition::Missing,
            format!("`{command}` is not on PATH"),
            Some(&install),
        ),
        Err(error) => Health::new(Condition::Broken, error, Some(&language.install)),
    };
    let toolchain = toolchain.ok();
    LanguageHealth {
        id: language.id.clone(),
        sanitizer: (language
            .faulty_sample()
            .filter(|_| health.status == Condition::Ok))
        .map(|sample| try_sanitizer(judge, sample)),
        warm_starts: (health.status == Condition::Ok)
            .then(|| try_fork_server(judge, language))
            .flatten(),
        path: toolchain.as_ref().map(|it| it.path.display().to_string()),
        version: toolchain.map(|it| it.version),
        health,
    }
}

fn judge_sample(judge: &Judge, sample: Source) -> Ruling {
    let test = Test {
        answer: Some(Language::SAMPLE_ANSWER.into()),
        ..Test::new("sum", Language::SAMPLE_INPUT)
    };
    let mut problem = Problem::new("sum", Origin::Bundled, vec![test]);
    (problem.limits.time_ms, problem.limits.memory_bytes) = (10_000, 64 * MIB);
    let session = judge.open(&problem).on_one_worker();
    let mut result = session.judge_all(vec![sample.clone()], false).remove(0);
    session.explain(&sample, &mut result);
    result.ruling
}

fn try_fork_server(judge: &Judge, language: &Language) -> Option<Health> {
    let outcome = judge.builder().self_test(language)?;
    let outcome = outcome.map(|()| "starts warm".to_owned());
    let outcome = outcome.map_err(|reason| format!("It does not start warm here: {reason}"));
    Some(Health::of(outcome, Condition::Missing, WARM_FIX))
}

fn try_sanitizer(judge: &Judge, sample: Source) -> Health {
    let detail = judge_sample(judge, sample).detail;
    let outcome = match detail.and_then(|it| it.fault?.place) {
        Some(_) => Ok("a crash names its line".to_owned()),
        None => Err("The sanitizers do not work, so a crash may not name its line.".to_owned()),
    };
    Health::of(outcome, Condition::Missing, SANITIZER_FIX)
}

fn try_sample(judge: &Judge, language: &Language, version: &str) -> Health {
    let Some(sample) = language.sample() else {
        let fix = "Give the language a `sample` that prints the sum of two numbers.";
        return Health::new(Condition::Untested, version, Some(fix));
    };
    let ruling = judge_sample(judge, sample);
    if ruling.verdict.is_accepted() {
        return Health::new(Condition::Ok, version, None);
    }
    let said = ruling.stderr();
    let message = format!(
        "A correct program gets {}. {}\n{said}",
        ruling.verdict, ruling.message
    );
    Health::new(
        Condition::Broken,
        message.trim_end(),
        Some(&language.install),
    )
}
