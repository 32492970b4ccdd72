//! The `pourjudge` command.

fn main() {}
