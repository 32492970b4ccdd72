//! Finds toolchains and turns a submission into something runnable.
