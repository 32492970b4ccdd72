//! The command line, the reports and the manual.

mod batch;
mod fixture;
mod formats;
mod manual;
mod pages;
mod recipes;
mod run;
mod schemas;
mod shell;
mod snapshots;
