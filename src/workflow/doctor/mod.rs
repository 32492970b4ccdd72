//! Examines what this host can isolate and build.
