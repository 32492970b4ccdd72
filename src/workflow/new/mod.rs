//! Starts a problem.
