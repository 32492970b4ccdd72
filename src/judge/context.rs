//! What all runs on one problem have in common, and how a submission to it is planned and built.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::host::Judge;
use super::inputs::Inputs;
use crate::language::{BuildError, BuildPlan, Identity, Launch, Profile, Program};
use crate::model::{BuildSettings, Cause, Limits, Provenance, Ruling, Source};
use crate::problem::Problem;
use crate::sandbox::{Bounds, Role, SlotConfig, Spec};

/// For each dialect in which a problem's Python code was checked, the modules that it needs from a
/// submission.
pub type NeededModules = Mutex<HashMap<String, Result<Vec<String>, Ruling>>>;

pub struct Context<'a> {
    pub judge: &'a Judge,
    pub problem: &'a Problem,
    /// The limits in force, which may have another time than the problem's.
    pub limits: Limits,
    /// Whether every submission gets a working folder.
    pub uses_files: bool,
    /// Whether that folder differs from test to test.
    pub has_own_files: bool,
    /// What submissions are built for.
    pub profile: Profile,
    /// Why no submission can be judged, if its tests or its time limit are not ready.
    pub fault: Option<Ruling>,
    /// Whether the builds of submissions stay out of the cache.
    pub builds_are_transient: bool,
    pub needed_modules: Arc<NeededModules>,
    pub inputs: Inputs,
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
        let profile = match problem.is_dialogue() {
            // Zeroing needs a second run to be harmless, and a second dialogue is a second guess.
            true => Profile::Plain,
            false => Profile::Graded,
        };
        let has_own_files = problem.io.input_file.is_some()
            || problem.tests.iter().any(|test| !test.files.is_empty());
        Self {
            judge,
            problem,
            limits: problem.limits,
            uses_files: has_own_files || problem.allows_writing() || !problem.files.is_empty(),
            has_own_files,
            profile,
            fault: problem.recipes.as_ref().map(|_| {
                Ruling::failed(
                    Cause::Problem,
                    "The package's tests have not been made yet.",
                )
            }),
            builds_are_transient: false,
            needed_modules: Arc::default(),
            inputs: Inputs::default(),
        }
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
        let plan = self
            .problem
            .admission
            .plan(self.judge.builder().catalog(), source)?;
        Ok(self.in_preferred_dialect(plan, source))
    }

    pub fn in_preferred_dialect(&self, mut plan: BuildPlan, source: &Source) -> BuildPlan {
        let builder = self.judge.builder();
        let unstated = plan.language.as_ref().filter(|_| source.language.is_none());
        if let Some(id) = unstated.and_then(|id| self.problem.admission.preferred.get(id))
            && let Ok(dialect) = builder.catalog().get(id)
            && plan.suits(dialect)
            && builder.toolchain(dialect).is_ok()
        {
            plan.set_language(dialect);
        }
        plan
    }

    /// `plan` with the problem's files and settings, unless the problem turns it down.
    fn admit(&self, source: &Source, mut plan: BuildPlan) -> Result<BuildPlan, Ruling> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let rules = &self.problem.admission;
        let source = self
            .judge
            .builder()
            .catalog()
            .with_notebooks_as_scripts(source);
        let source = &*source.map_err(|error| error.ruling())?;
        let mut whole = rules.admit(source, plan.language.as_deref())?;
        if !plan.has_driver && whole.files != source.files {
            // An included file may be the one to start from, or a module that this script leaves unused.
            let own_entry = plan.entry.to_string_lossy().into_owned();
            let merged = self.plan(&whole).or_else(|error| {
                whole.entry = Some(own_entry);
                if plan.is_script() {
                    self.plan(&whole)
                } else {
                    Err(error)
                }
            });
            plan = merged.map_err(|error| error.ruling())?;
        }
        let (language, usual) = (plan.language.clone(), BuildSettings::default());
        let settings = language.as_ref().and_then(|id| rules.builds.get(id));
        let included = rules.included_for(language.as_deref());
        plan.apply(settings.unwrap_or(&usual), included);
        plan.mark_submitted(&source.files, included);
        (plan.profile, plan.is_transient) = (self.profile, self.builds_are_transient);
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
                readable: launch.readable,
                private: self.problem.private_paths.clone(),
                env: launch.env,
                ..Spec::new(Role::Run, bounds)
            },
        }
    }
}
