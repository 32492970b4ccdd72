//! The tests that drive the real command with real programs. One binary keeps linking quick.

mod class;
mod commands;
mod explain;
mod jugs;
mod languages;
mod packages;
mod sandbox;
mod scratch;
mod store;
mod support;
