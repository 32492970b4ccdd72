//! Grades a class.
