//! Isolation by Landlock: the ruleset that each run enters.

use std::os::fd::OwnedFd;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};

use super::error::{Result, Step};
use super::grants::{Access, Grant};

/// The first version of Landlock that keeps signals inside a domain.
pub const SIGNAL_SCOPE_ABI: u32 = 6;

/// Allows the grants and nothing else. What an older kernel cannot refuse, seccomp does.
pub fn prepare(grants: &[Grant]) -> Result<OwnedFd> {
    let abi = ABI::V6;
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))
        .and_then(|ruleset| ruleset.handle_access(AccessNet::from_all(abi)))
        .and_then(|ruleset| ruleset.scope(Scope::from_all(abi)))
        .and_then(Ruleset::create)
        .step("create a Landlock ruleset")?;
    for grant in grants {
        let rights = match grant.access {
            Access::Passage | Access::Link(_) => continue,
            Access::Read => AccessFs::from_read(abi),
            Access::Write => AccessFs::from_all(abi),
        };
        let step = format_args!("allow {}", grant.path.display());
        let rule = PathBeneath::new(PathFd::new(&grant.path).step(step)?, rights);
        ruleset = ruleset.add_rule(rule).step(step)?;
    }
    Option::from(ruleset)
        .ok_or("the kernel does not offer it")
        .step("use Landlock")
}
