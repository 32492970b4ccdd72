//! What the sandbox promises, on every host.

mod builds;
mod escapes;
mod examples;
mod hosts;
mod interface;
mod leftovers;
mod limits;
mod runtimes;
mod warm;
