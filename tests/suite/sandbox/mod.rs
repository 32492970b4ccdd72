//! What the sandbox promises, on every host.
