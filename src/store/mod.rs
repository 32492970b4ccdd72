//! Keeps results between runs.
