//! Opens a zip or a folder safely, within limits.
