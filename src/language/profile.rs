//! What a program is built for.

/// What a program is built for. It decides what a local variable holds before it is set, in the
/// languages that leave that open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Zero, so that a program which reads one gets the same grade every time.
    Graded,
    /// A pattern, so that such a program fails and its author finds out.
    Search,
    /// Whatever was there before, which costs no time.
    Plain,
    /// Like `Plain`, for one of a problem's own programs.
    Tool,
    /// Like `Tool`, and a crash never ends with an exit code that stands for a verdict.
    Checker,
    /// Like `Graded`, with the language's sanitizers and warnings, to explain a failure.
    Sanitized,
}

impl Profile {
    /// The value of the placeholder `{fill}`.
    pub(super) fn fill(self) -> Option<&'static str> {
        match self {
            Self::Graded | Self::Sanitized => Some("zero"),
            Self::Search => Some("pattern"),
            Self::Plain | Self::Tool | Self::Checker => None,
        }
    }

    pub(super) fn is_tool(self) -> bool {
        matches!(self, Self::Tool | Self::Checker)
    }
}
