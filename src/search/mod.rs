//! Finds the smallest input that breaks a program.
