//! Turns a course system's download into students' submissions.
