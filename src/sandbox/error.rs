//! The ways in which a sandbox itself can fail. None of them is a program's fault.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// A failure of the sandbox or of the host.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum SandboxError {
    /// The host offers no way to confine a program.
    #[error(
        "this host cannot confine a program: namespaces are unavailable ({namespaces}) and so is \
         Landlock ({landlock})"
    )]
    Unavailable {
        /// Why namespaces cannot be used.
        namespaces: String,
        /// Why Landlock cannot be used.
        landlock: String,
    },
    /// A step of setting up or supervising failed.
    #[error("cannot {step}: {reason}")]
    Step {
        /// What was being done.
        step: String,
        /// What the system said.
        reason: String,
    },
    /// The kernel would not execute the command.
    #[error("cannot execute the program: {}", std::io::Error::from_raw_os_error(*errno))]
    Exec {
        /// The kernel's error number.
        errno: i32,
    },
    /// The command of a warm sandbox did not serve runs.
    #[error("the program cannot be started warm")]
    NotWarm,
    /// The sandbox's own processes ended.
    #[error("the sandbox was killed")]
    Died,
}

pub(super) type Result<T, E = SandboxError> = std::result::Result<T, E>;

/// Names the step that an error belongs to.
pub(super) trait Step<T> {
    fn step(self, step: impl Display) -> Result<T>;
}

impl<T, E: Display> Step<T> for Result<T, E> {
    fn step(self, step: impl Display) -> Result<T> {
        self.map_err(|error| SandboxError::Step {
            step: step.to_string(),
            reason: error.to_string(),
        })
    }
}
