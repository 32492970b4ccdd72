//! Which warm runs stand, and which are repeated cold. A run's output has no say in that, since
//! repeating a wrong run would give the program a second guess.

use super::context::Context;
use super::verdict::Allowed;
use crate::language::{Launch, Program, WarmLaunch};
use crate::model::Diagnostic;
use crate::sandbox::{Exceeded, Exit, Facts, Role, Slot, SlotConfig, WarmStart};

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub exit: Exit,
    /// The crash that the runtime reported, with its line.
    pub fault: Option<Diagnostic>,
}

/// What becomes of a warm run.
pub enum Standing {
    Stands,
    /// It is repeated cold, since the fork may be why it crashed.
    Unconfirmed(Ending),
    /// It is repeated cold, since it came near a limit or could not be started.
    Wasted,
}

/// The warm runs of one program on one worker.
pub struct WarmRuns {
    pub slot: Slot,
    allowed: Allowed,
    /// The crashes that a cold run has shown to be the program's own.
    confirmed: Vec<Ending>,
    /// How many warm runs in a row were wasted, and how many runs now start cold for that.
    wasted: u32,
    back_off: u32,
}

impl WarmRuns {
    /// None unless `program` can start warm in a way that is `permitted`.
    pub fn new(
        context: &Context<'_>,
        program: &Program,
        allowed: Allowed,
        permitted: impl FnOnce(WarmStart) -> bool,
        configure: impl FnOnce(Launch) -> SlotConfig,
    ) -> Option<Self> {
        let (WarmLaunch { launch, guest }, servers) =
            context.judge.builder().warm(program, &allowed.limits)?;
        let start = guest
            .as_ref()
            .map_or(WarmStart::Native, |_| WarmStart::Interpreter);
        let mut config = permitted(start).then(|| configure(launch))?;
        config.spec.role = Role::Warm(start);
        Some(Self {
            slot: match guest {
                Some(guest) => servers.slot(config, guest),
                None => Slot::new(config),
            },
            allowed,
            confirmed: Vec::new(),
            wasted: 0,
            back_off: 0,
        })
    }

    /// Whether the next run, which has these `args`, is to start warm.
    pub fn takes(&mut self, args: &[String]) -> bool {
        let is_due = self.back_off == 0;
        self.back_off = self.back_off.saturating_sub(1);
        is_due
            && (args.is_empty() || self.slot.config.spec.role == Role::Warm(WarmStart::Interpreter))
    }

    /// What becomes of a run with these `facts` and this reported `fault`.
    pub fn standing(&mut self, facts: &Facts, fault: Option<Diagnostic>) -> Standing {
        // A cold run would only have been slower.
        let is_late = facts.exceeded == Some(Exceeded::Cpu);
        let ending = Ending {
            exit: facts.exit,
            fault,
        };
        let is_deliberate = matches!(ending, Ending { exit: Exit::Code(code), fault: None } if code != WarmStart::FAILED);
        if !is_late && !self.allowed.is_clear_warm(facts) {
            Standing::Wasted
        } else if is_late || is_deliberate || self.confirmed.contains(&ending) {
            self.wasted = 0;
            Standing::Stands
        } else {
            Standing::Unconfirmed(ending)
        }
    }

    /// Learns from the `cold` run that replaced a `warm` one.
    pub fn compare(&mut self, warm: Standing, cold: Option<Ending>) {
        match warm {
            Standing::Unconfirmed(warm) if Some(&warm) == cold.as_ref() => {
                self.confirmed.push(warm)
            }
            // The runs that were queued when the back-off began say nothing new.
            _ if self.back_off > 0 => {}
            // Backing off keeps a slow program from running twice, and a quick one warm.
            _ => {
                self.wasted += 1;
                self.back_off = 4u32.saturating_pow(self.wasted);
            }
        }
    }
}
