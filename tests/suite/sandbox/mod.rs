//! What the sandbox promises, on every host.

mod builds;
mod escapes;
mod examples;
mod folder;
mod host_trouble;
mod hosts;
mod interface;
mod leftovers;
mod libraries;
mod limits;
mod more_languages;
mod processes;
mod runtimes;
mod warm;
