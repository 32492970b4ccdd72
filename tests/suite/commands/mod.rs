//! The command line, the reports and the manual.

mod fixture;
mod formats;
mod pages;
mod shell;
