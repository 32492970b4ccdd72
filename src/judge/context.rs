//! What all runs on one problem have in common, and how a submission to it is planned and built.

use super::host::Judge;
use super::slot::SlotConfig;
use crate::language::{BuildError, BuildPlan, Identity, Launch, Profile, Program};
use crate::model::{Limits, Provenance, Ruling, Source};
use crate::problem::{Problem, Validator};
use crate::sandbox::{Bounds, Role, Spec};

/// How a program and a test become an output. Each kind has its file in `run/`.
#[derive(Clone, Copy)]
pub enum RunKind<'a> {
    /// The program reads the input and writes an output, which is then checked.
    Batch,
    /// The program talks to this interactor.
    Interactive(&'a Validator),
}

pub struct Context<'a> {
    pub judge: &'a Judge,
    pub problem: &'a Problem,
    /// The limits in force, which may have another time than the problem's.
    pub limits: Limits,
    pub kind: RunKind<'a>,
    /// Whether submissions get a working folder.
    pub uses_files: bool,
    /// What submissions are built for.
    pub profile: Profile,
    /// Why no submission can be judged, if the time limit could not be derived.
    pub fault: Option<Ruling>,
}

/// A source whose program has been found, or found to be unusable.
pub struct Detected {
    pub name: String,
    pub plan: Result<BuildPlan, Ruling>,
    /// None if there is no program, or no toolchain for it.
    pub identity: Option<Identity>,
    pub provenance: Option<Provenance>,
}

impl Detected {
    /// The id of its language, if it has one that is installed.
    pub fn language(&self) -> Option<String> {
        self.identity.as_ref()?.language.clone()
    }
}

impl<'a> Context<'a> {
    pub fn new(judge: &'a Judge, problem: &'a Problem) -> Self {
        let (kind, profile) = match &problem.interactor {
            // Zeroing needs a second run to be harmless, and a second dialogue is a second guess.
            Some(interactor) => (RunKind::Interactive(interactor), Profile::Plain),
            None => (RunKind::Batch, Profile::Graded),
        };
        let io = &problem.io;
        Self {
            judge,
            problem,
            limits: problem.limits,
            kind,
            uses_files: io.input_file.is_some()
                || io.output_file.is_some()
                || io.may_write_files
                || !problem.files.is_empty()
                || problem.tests.iter().any(|test| !test.files.is_empty()),
            profile,
            fault: None,
        }
    }

    /// Whether a run needs nothing but its three streams, so that it can be queued or forked.
    pub fn needs_only_streams(&self) -> bool {
        matches!(self.kind, RunKind::Batch) && !self.uses_files
    }

    /// Decides what `source` is, under the problem's rules. Nothing is built.
    pub fn detect(&self, source: &Source) -> Detected {
        let mut identity = None;
        let plan = self.plan(source).and_then(|plan| {
            let found = self.judge.builder().identity_of(plan.language.as_deref());
            identity = Some(found?);
            Ok(plan)
        });
        let provenance = identity.as_ref().and_then(|identity| {
            Some(Provenance {
                source_hash: source.hash().ok()?.to_string(),
                compiler: identity.compiler.clone(),
                limits: self.limits,
            })
        });
        Detected {
            name: source.name.clone(),
            plan: plan
                .map_err(|error| error.ruling())
                .and_then(|plan| self.admit(source, plan)),
            identity,
            provenance,
        }
    }

    /// The program among the files of `source`, in the dialect that the problem prefers.
    pub fn plan(&self, source: &Source) -> Result<BuildPlan, BuildError> {
        let builder = self.judge.builder();
        let mut plan = builder.catalog().plan(source)?;
        let unstated = plan.language.as_ref().filter(|_| source.language.is_none());
        if let Some(id) = unstated.and_then(|id| self.problem.admission.preferred.get(id))
            && let Ok(dialect) = builder.catalog().get(id)
            && builder.toolchain(dialect).is_ok()
        {
            plan.set_language(dialect);
        }
        Ok(plan)
    }

    /// `plan` with the files that the problem includes, unless the problem turns it down.
    fn admit(&self, source: &Source, mut plan: BuildPlan) -> Result<BuildPlan, Ruling> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let whole = (self.problem.admission).admit(source, plan.language.as_deref())?;
        if whole.files != source.files {
            // An included file may be the one to start from.
            plan = self.plan(&whole).map_err(|error| error.ruling())?;
        }
        plan.profile = self.profile;
        Ok(plan)
    }

    pub fn build(&self, plan: &BuildPlan) -> Result<Program, Ruling> {
        let built = self
            .judge
            .builder()
            .build(plan, &self.problem.private_paths);
        built.map_err(|error| error.ruling())
    }

    /// Cold runs with no working folder.
    pub fn slot_config(&self, launch: Launch, bounds: Bounds) -> SlotConfig {
        SlotConfig {
            isolation: self.judge.isolation(),
            argv: launch.argv,
            spec: Spec {
                role: Role::Run,
                readable: launch.readable,
                private: self.problem.private_paths.clone(),
                workspace: None,
                env: launch.env,
                bounds,
                core: None,
                fixed_addresses: false,
            },
        }
    }
}
