//! Checks problems and their example solutions.
