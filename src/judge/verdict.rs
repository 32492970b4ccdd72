//! From the facts of a run to its verdict. Everything here is a pure function.

use std::time::Duration;

use bytesize::ByteSize;

use crate::language::Diagnosis;
use crate::model::{Cause, Limits, MIB, Ruling, Usage};
use crate::sandbox::hard_limits::Needs;
use crate::sandbox::{Bounds, Exceeded, Exit, Facts, is_starved};

/// A run within this share of a limit is too close to call on one measurement.
const MARGIN: f64 = 0.2;

/// The address space that a program may well take without using it, for arrays and threads.
const RESERVED: u64 = 1024 * MIB;

/// The signals with which users, batch systems and the kernel end other processes.
const ENDING_SIGNALS: [i32; 5] = [
    libc::SIGKILL,
    libc::SIGTERM,
    libc::SIGINT,
    libc::SIGHUP,
    libc::SIGQUIT,
];

/// A reason to repeat a failed run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetryReason {
    /// It met even the stretched clock while it had no core.
    Starved,
    /// It met the clock while the program that it talked to kept it waiting.
    HeldUp,
    /// It ended by itself, within the margin over the time limit.
    JustLate,
    /// It was killed or stopped, though not by the sandbox: by itself, by a user, or by a host
    /// short of memory.
    Signalled,
}

/// A problem's limits as they apply to one program.
#[derive(Clone, Copy, Debug)]
pub struct Allowed {
    pub limits: Limits,
    /// What the language's runtime may use on top of the memory limit.
    pub memory_allowance: u64,
}

impl Allowed {
    fn memory(self) -> u64 {
        self.limits
            .memory_bytes
            .saturating_add(self.memory_allowance)
    }

    /// Where the sandbox stops a run. `wall_multiplier` stretches the clock.
    pub fn bounds(self, wall_multiplier: u32) -> Bounds {
        let time = self.limits.time();
        Bounds {
            cpu: time.mul_f64(1.0 + MARGIN),
            wall: (time * 2 + Duration::from_secs(1)).saturating_mul(wall_multiplier),
            memory: self.memory(),
            short_stack: None,
            file_size: self.limits.output_bytes,
            processes: self.limits.processes,
        }
    }

    /// What the host's hard limits must allow. `stack` is what the program cannot make for itself.
    pub fn needs(self, stack: u64) -> Needs {
        let bounds = self.bounds(1);
        Needs {
            stack,
            address_space: bounds.memory.saturating_add(RESERVED),
            file_size: bounds.file_size,
            cpu: bounds.cpu,
        }
    }

    /// Whether a warm run stayed so far from every limit that a cold one would have kept them too.
    pub fn is_clear_warm(self, facts: &Facts) -> bool {
        facts.exceeded.is_none()
            && facts.cpu + facts.loading <= self.limits.time().mul_f64(1.0 - MARGIN)
            && (facts.memory as f64) < self.memory() as f64 * (1.0 - MARGIN)
    }

    /// Why a failure with `cause` may be the host's doing. `peer_time` is how long the program that
    /// the run talked to kept it waiting.
    pub fn retry_reason(
        self,
        facts: &Facts,
        cause: Cause,
        peer_time: Duration,
    ) -> Option<RetryReason> {
        let held_up = is_starved(facts.waited_for_core + peer_time, facts.wall);
        match (cause, facts.exceeded) {
            (Cause::Waiting | Cause::CpuTime, Some(Exceeded::Wall)) if held_up => {
                Some(match is_starved(facts.waited_for_core, facts.wall) {
                    true => RetryReason::Starved,
                    false => RetryReason::HeldUp,
                })
            }
            (Cause::Waiting, _) if facts.stopped > facts.wall / 4 => Some(RetryReason::Signalled),
            (Cause::CpuTime, None) if facts.cpu <= self.bounds(1).cpu => {
                Some(RetryReason::JustLate)
            }
            (Cause::Signal | Cause::Exception, None)
                if ENDING_SIGNALS.map(Exit::Signal).contains(&facts.exit) =>
            {
                Some(RetryReason::Signalled)
            }
            _ => None,
        }
    }

    /// The limit that a run broke, or its crash; none if its output deserves to be checked.
    ///
    /// The first of these that holds decides: output, memory, tasks, CPU time, the clock, a
    /// failed allocation, any other crash. A crash comes last because a limit often causes one.
    pub fn fault(self, facts: &Facts, diagnose: impl FnOnce() -> Diagnosis) -> Option<Ruling> {
        if let Some(ruling) = self.broken_limit(facts) {
            return Some(ruling);
        }
        if facts.exit == Exit::Code(0) {
            return None;
        }
        let diagnosis = diagnose();
        Some(match (diagnosis.exception, facts.exit) {
            (exception, _) if diagnosis.out_of_memory => {
                let limit = size(self.limits.memory_bytes);
                let said = exception.map_or(".".to_owned(), |line| format!(": {line}"));
                let message = format!("The program ran out of memory (the limit is {limit}){said}");
                Ruling::failed(Cause::Memory, message)
            }
            (Some(line), _) => Ruling::failed(
                Cause::Exception,
                format!("The program stopped with an error: {line}"),
            ),
            (None, Exit::Signal(signal)) => Ruling::failed(
                Cause::Signal,
                format!("The program crashed: {}.", signal_in_words(signal)),
            ),
            (None, Exit::Code(code)) => Ruling::failed(
                Cause::ExitCode,
                format!("The program exited with code {code}; it must exit with 0."),
            ),
        })
    }

    fn broken_limit(self, facts: &Facts) -> Option<Ruling> {
        let (time, output) = (self.limits.time(), || size(self.limits.output_bytes));
        let (cause, message, hint) = match facts.exceeded {
            Some(Exceeded::Output) => (
                Cause::Output,
                format!(
                    "The program wrote more than {} to standard output or standard error.",
                    output()
                ),
                "Look for a loop that prints for ever, or for debugging output that was left in.",
            ),
            Some(Exceeded::Files) => (
                Cause::Output,
                format!("The program wrote more than {} to files.", output()),
                "Look for a loop that writes for ever.",
            ),
            _ if facts.memory > self.memory() || facts.exceeded == Some(Exceeded::Memory) => (
                Cause::Memory,
                self.memory_in_words(),
                "Look for a queue or a recursion that never ends, or for a table that is too large.",
            ),
            Some(Exceeded::Tasks) => (
                Cause::Threads,
                Cause::Threads.summary().to_owned(),
                "A few threads are enough: the time limit counts them all.",
            ),
            Some(Exceeded::Processes) => (
                Cause::Processes,
                format!(
                    "The program had more than {} processes at once.",
                    self.limits.processes
                ),
                "Look for a child that goes on with its parent's loop, and so forks too.",
            ),
            _ if facts.cpu > time || facts.exceeded == Some(Exceeded::Cpu) => (
                Cause::CpuTime,
                match facts.exceeded {
                    Some(_) => format!(
                        "The program was still running at its limit of {time:?} of CPU time."
                    ),
                    None => format!(
                        "The program used {:.2?} of CPU time; the limit is {time:?}.",
                        facts.cpu
                    ),
                },
                "Look for a loop that never ends, such as one that misses the end of the input, or for work that is repeated.",
            ),
            Some(Exceeded::Wall) => (
                Cause::Waiting,
                format!(
                    "The program was waiting, not computing: after {:.1?} it had used only {:.0?} of CPU time.",
                    facts.wall, facts.cpu
                ),
                match self.limits.processes {
                    1 => {
                        "Look for a sleep, for threads that wait for each other, or for output that was not flushed before reading a reply."
                    }
                    _ => {
                        "A run lasts until all its processes have ended. Look for one that is left running, or for an end of a pipe that was not closed."
                    }
                },
            ),
            _ => return None,
        };
        let mut ruling = Ruling::failed(cause, message);
        ruling.advise(hint);
        Some(ruling)
    }

    fn memory_in_words(self) -> String {
        let limit = size(self.limits.memory_bytes);
        match self.memory_allowance {
            0 => format!("The program used more than {limit} of memory."),
            allowance => format!(
                "The program used more than {limit} of memory, plus {} for its language's runtime.",
                size(allowance)
            ),
        }
    }
}

pub fn usage(facts: &Facts) -> Usage {
    let milliseconds = |span: Duration| span.as_micros() as f64 / 1000.0;
    Usage {
        cpu_ms: milliseconds(facts.cpu),
        wall_ms: milliseconds(facts.wall),
        memory_kib: facts.memory / 1024,
        output_bytes: facts.output,
    }
}

pub fn size(bytes: u64) -> String {
    ByteSize(bytes).to_string().replace(".0 ", " ")
}

fn signal_in_words(signal: i32) -> String {
    let meaning = match signal {
        libc::SIGSEGV | libc::SIGBUS => {
            "it touched memory that is not its own, as an index out of range or a null pointer does"
        }
        libc::SIGFPE => "it divided an integer by zero",
        libc::SIGABRT => "it aborted, as a failed assertion or a damaged heap makes it",
        libc::SIGILL | libc::SIGTRAP => {
            "it reached an invalid instruction, as a function that ends without `return` can"
        }
        libc::SIGPIPE => "it wrote to a pipe that nothing reads",
        _ => "it was ended by a signal",
    };
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("{meaning} ({name})"),
        None => format!("{meaning} (signal {signal})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALLOWED: Allowed = Allowed {
        limits: Limits {
            time_ms: 1000,
            memory_bytes: 64 * MIB,
            output_bytes: MIB,
            processes: 1,
        },
        memory_allowance: 16 * MIB,
    };

    fn facts(exit: Exit, exceeded: Option<Exceeded>, cpu_ms: u64, memory_mib: u64) -> Facts {
        Facts {
            loading: Duration::ZERO,
            exit,
            exceeded,
            cpu: Duration::from_millis(cpu_ms),
            wall: Duration::from_secs(3),
            waited_for_core: Duration::ZERO,
            stopped: Duration::ZERO,
            memory: memory_mib * MIB,
            output: 0,
            ended_at: Duration::ZERO,
        }
    }

    #[test]
    fn limits_outrank_crashes_and_each_other_in_order() {
        let (clean, killed) = (Exit::Code(0), Exit::Signal(libc::SIGKILL));
        for (exit, exceeded, cpu_ms, memory_mib, out_of_memory, cause) in [
            (clean, None, 1000, 80, false, None),
            (clean, None, 0, 0, true, None),
            (clean, None, 1001, 80, false, Some(Cause::CpuTime)),
            (clean, None, 1001, 81, false, Some(Cause::Memory)),
            (
                clean,
                Some(Exceeded::Output),
                1001,
                81,
                false,
                Some(Cause::Output),
            ),
            (
                killed,
                Some(Exceeded::Tasks),
                1001,
                1,
                false,
                Some(Cause::Threads),
            ),
            (
                killed,
                Some(Exceeded::Wall),
                1001,
                1,
                false,
                Some(Cause::CpuTime),
            ),
            (
                killed,
                Some(Exceeded::Wall),
                1,
                1,
                true,
                Some(Cause::Waiting),
            ),
            (
                Exit::Signal(libc::SIGABRT),
                None,
                1,
                1,
                true,
                Some(Cause::Memory),
            ),
            (
                Exit::Signal(libc::SIGABRT),
                None,
                1,
                1,
                false,
                Some(Cause::Signal),
            ),
            (Exit::Code(3), None, 1, 1, false, Some(Cause::ExitCode)),
        ] {
            let facts = facts(exit, exceeded, cpu_ms, memory_mib);
            let diagnosis = || Diagnosis {
                out_of_memory,
                exception: None,
            };
            let found = ALLOWED
                .fault(&facts, diagnosis)
                .and_then(|ruling| ruling.cause);
            assert_eq!(found, cause, "{facts:?}");
        }
    }

    #[test]
    fn only_what_the_host_may_have_caused_is_retried() {
        let (clean, killed) = (Exit::Code(0), Exit::Signal(libc::SIGKILL));
        let (cpu, wall) = (Some(Exceeded::Cpu), Some(Exceeded::Wall));
        for (exit, exceeded, cpu_ms, waited_ms, cause, reason) in [
            (
                clean,
                None,
                1200,
                0,
                Cause::CpuTime,
                Some(RetryReason::JustLate),
            ),
            (clean, None, 1201, 0, Cause::CpuTime, None),
            (killed, cpu, 1200, 2000, Cause::CpuTime, None),
            (killed, wall, 100, 0, Cause::Waiting, None),
            (
                killed,
                wall,
                100,
                2000,
                Cause::Waiting,
                Some(RetryReason::Starved),
            ),
            (
                killed,
                wall,
                1100,
                1900,
                Cause::CpuTime,
                Some(RetryReason::Starved),
            ),
            (
                killed,
                None,
                1,
                0,
                Cause::Signal,
                Some(RetryReason::Signalled),
            ),
            (killed, None, 1, 0, Cause::Rejected, None),
        ] {
            let mut facts = facts(exit, exceeded, cpu_ms, 1);
            let waited = Duration::from_millis(waited_ms);
            let by_a_peer = reason.map(|it| match it {
                RetryReason::Starved => RetryReason::HeldUp,
                other => other,
            });
            assert_eq!(
                ALLOWED.retry_reason(&facts, cause, waited),
                by_a_peer,
                "{facts:?}"
            );
            facts.waited_for_core = waited;
            assert_eq!(
                ALLOWED.retry_reason(&facts, cause, Duration::ZERO),
                reason,
                "{facts:?}"
            );
        }
    }

    #[test]
    fn a_warm_run_near_a_limit_is_not_trusted() {
        let clear = |cpu_ms, memory_mib| {
            ALLOWED.is_clear_warm(&facts(Exit::Code(0), None, cpu_ms, memory_mib))
        };
        assert!(clear(10, 63));
        assert!(!clear(10, 65) && !clear(810, 1));
    }
}
