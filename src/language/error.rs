//! What can go wrong with a language or a build, and whose fault it is.

use std::io;
use std::path::PathBuf;

use crate::model::{Cause, Ruling};
use crate::sandbox::SandboxError;

/// A mistake in the definition or the choice of a language.
#[derive(Debug, thiserror::Error)]
pub enum LanguageError {
    /// The user's `languages.toml` cannot be read, or says something wrong.
    #[error("{}: {reason}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong, with the line where there is one.
        reason: String,
    },
    /// No language has this id.
    #[error("there is no language `{id}`; the languages are {}", known.join(", "))]
    Unknown {
        /// What was asked for.
        id: String,
        /// The ids that exist.
        known: Vec<String>,
    },
}

/// Why a submission did not become a program.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    /// The files hold no program that can be judged, or several.
    #[error("{0}")]
    Unidentified(String),
    /// The compiler refused the source.
    #[error("{summary}")]
    Compile {
        /// One sentence.
        summary: String,
        /// What the compiler printed.
        messages: String,
        /// What to try.
        hint: Option<String>,
    },
    /// None of the language's commands is on `PATH`.
    #[error("{language} is not installed: `{command}` is not on PATH. {install}")]
    NotInstalled {
        /// The name of the language.
        language: String,
        /// The command that was looked for.
        command: String,
        /// How to install it.
        install: String,
    },
    /// The toolchain is there, but fails on correct programs too.
    #[error("The {language} toolchain does not work on this host: {reason}")]
    Toolchain {
        /// The name of the language.
        language: String,
        /// What it printed, or what is wrong with its definition.
        reason: String,
    },
    /// What the problem says of builds does not work.
    #[error("{0}")]
    Problem(String),
    /// The disk, the sandbox or the load of the host stopped the build.
    #[error("The build failed through no fault of the program: {0}")]
    Host(String),
}

impl BuildError {
    /// The verdict: `UNGRADED`, `CE` or `JE`.
    pub fn ruling(&self) -> Ruling {
        let cause = match self {
            Self::Unidentified(_) => Cause::Unidentified,
            Self::Compile { .. } => Cause::Compile,
            Self::NotInstalled { .. } | Self::Toolchain { .. } => Cause::Toolchain,
            Self::Problem(_) => Cause::Problem,
            Self::Host(_) => Cause::Host,
        };
        let mut ruling = Ruling::failed(cause, self.to_string());
        if let Self::Compile { messages, hint, .. } = self {
            let detail = ruling.detail_mut();
            detail.stderr = Some(messages.clone()).filter(|text| !text.is_empty());
            detail.hint.clone_from(hint);
        }
        ruling
    }
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> Self {
        Self::Host(error.to_string())
    }
}

impl From<SandboxError> for BuildError {
    fn from(error: SandboxError) -> Self {
        Self::Host(error.to_string())
    }
}
