//! The system's programs that a run of several processes can start, for shells and pipelines.

use std::path::{Path, PathBuf};

/// Where such a run looks for them.
pub(super) const SEARCH_PATH: &str = "/usr/bin:/bin";

/// The list is fixed, since those folders may hold anything, and a problem may be a stranger's.
const NAMES: &str = "awk basename bash bc cat chmod cmp comm cp cut date diff dirname echo egrep env \
    expr false find fold grep head join kill ls mkdir mktemp mv nl od paste printf pwd rev rm \
    rmdir sed seq sh sleep sort stat tac tail tee test touch tr true uniq wc xargs yes";

/// Where each may be.
pub(super) fn paths() -> impl Iterator<Item = PathBuf> {
    let below = |folder| {
        NAMES
            .split(' ')
            .map(move |name| Path::new(folder).join(name))
    };
    SEARCH_PATH.split(':').flat_map(below)
}
