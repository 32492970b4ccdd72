//! What this host offers to all problems: isolation, toolchains and workers.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Mutex;

use super::pool::Pool;
use super::verdict::Allowed;
use crate::language::{Builder, Catalog, LanguageError};
use crate::model::{Isolation, Limits};
use crate::sandbox::hard_limits::LowLimit;
use crate::sandbox::{Probe, SandboxError, Servers};

/// How many fork servers may wait, for each worker. They differ in language, limits and modules.
const SERVERS_EACH: usize = 8;

/// How a judge uses the host. By default it confines every program and uses every core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How many programs are built or run at once.
    pub jobs: usize,
    /// Whether programs are confined. Only trusted code should run without.
    pub sandbox: bool,
    /// Whether runs may be forked from a loaded runtime. It changes no verdict.
    pub warm_starts: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().map_or(1, NonZero::get),
            sandbox: true,
            warm_starts: true,
        }
    }
}

/// Why no judging can be done on this host.
#[derive(Debug, thiserror::Error)]
pub enum JudgeError {
    /// Programs cannot be confined.
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    /// The languages or the build cache cannot be opened.
    #[error(transparent)]
    Language(#[from] LanguageError),
}

/// The means to build and run programs on this host.
pub struct Judge {
    pub(crate) pool: Pool,
    /// For each language that has been tried, how a small correct program did.
    pub(super) sample_runs: Mutex<HashMap<String, Option<SampleRun>>>,
    isolation: Isolation,
    builder: Builder,
}

#[derive(Clone)]
pub(super) struct SampleRun {
    /// Its standard error, if it crashed.
    pub crash: Option<String>,
    /// The memory that it took beyond the language's allowance.
    pub overhead: u64,
}

impl Judge {
    /// Finds out how this host can confine programs. It fails if it cannot and should.
    ///
    /// It raises this process's soft limit on open files, as far as 65,536.
    pub fn new(settings: Settings) -> Result<Self, JudgeError> {
        let pool = Pool::new(settings.jobs);
        // The languages are read while the probe's sandbox is set up.
        let probe = settings.sandbox.then(Probe::start);
        let catalog = Catalog::load()?;
        let isolation = probe.map_or(Ok(Isolation::None), |probe| probe.finish().isolation())?;
        let servers = (settings.warm_starts).then(|| Servers::new(SERVERS_EACH * pool.count()));
        Ok(Self {
            sample_runs: Mutex::default(),
            pool,
            isolation,
            builder: Builder::new(catalog, isolation, servers),
        })
    }

    /// The hard limits of this process that can turn a failure under `limits` into a judge error.
    pub(crate) fn low_limits(limits: Limits) -> Vec<LowLimit> {
        let allowed = Allowed {
            limits,
            memory_allowance: 0,
        };
        allowed.needs(0).unmet().collect()
    }

    /// How programs are confined.
    pub fn isolation(&self) -> Isolation {
        self.isolation
    }

    /// How many programs are built or run at once.
    pub fn jobs(&self) -> usize {
        self.pool.count()
    }

    /// What builds the programs.
    pub fn builder(&self) -> &Builder {
        &self.builder
    }
}
