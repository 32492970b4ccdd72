//! The jug problems, their example solutions and the searches.
