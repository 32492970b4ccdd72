//! Runs `exhaust` and `stress`.
