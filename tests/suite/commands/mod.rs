//! The commands, their reports and the manual.
