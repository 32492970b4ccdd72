//! Isolation by Landlock: the rules that each run enters.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{Mode, OFlags};
use rustix::process::Pid;

use super::error::{Result, Step};
use super::grants::{Access, Grant};
use super::sys::{self, Key};
use super::wire::Setup;

const LATEST: ABI = ABI::V6;
const READ_FILE: u64 = AccessFs::ReadFile as u64;

/// The files of `/proc/self` from which runtimes learn their memory and stack. Others there, such
/// as `net` and `mounts`, describe the host.
const OWN_FILES: [&str; 4] = ["maps", "stat", "statm", "status"];

/// The rules of all runs of a sandbox.
pub struct Rules {
    /// Allows the grants and `/proc`.
    ruleset: OwnedFd,
    /// None where `/proc` is the sandbox's own.
    host_proc: Option<ProcFilter>,
}

/// A second layer of rules, made for each run. It has the grants again, but of the host's `/proc`
/// only the run's [`OWN_FILES`].
struct ProcFilter {
    /// Each granted file or folder, with its rights.
    places: Vec<(OwnedFd, u64)>,
    handled: u64,
}

impl Rules {
    pub fn new(setup: &Setup) -> Result<Self> {
        let host_proc = (!setup.has_namespaces()).then(|| ProcFilter::new(&setup.grants));
        Ok(Self {
            ruleset: prepare(&setup.grants)?,
            host_proc: host_proc.transpose().step("open the granted files")?,
        })
    }

    /// Confines this process.
    pub fn enter(&self, key: Key) -> io::Result<()> {
        sys::enter_landlock(&self.ruleset, key)?;
        (self.host_proc.as_ref()).map_or(Ok(()), |filter| filter.enter(key))
    }

    /// What must stay open while `run` lives. The kernel may otherwise forget its files in `/proc`,
    /// and no rule applies to those that it makes in their place.
    pub fn hold_files_of(&self, run: Pid) -> Vec<OwnedFd> {
        let files = self.host_proc.iter().flat_map(|_| own_files(run));
        files.flatten().collect()
    }
}

impl ProcFilter {
    fn new(grants: &[Grant]) -> io::Result<Self> {
        // Any layer forbids moves between folders, unless it grants them.
        let known = AccessFs::from_all((sys::landlock_abi()? as i32).into());
        let handled = (known & (AccessFs::ReadFile | AccessFs::ReadDir | AccessFs::Refer)).bits();
        let place = |grant: &Grant| {
            let is_folder = Path::new(&grant.path).is_dir();
            Ok((
                locate(&grant.path)?,
                if is_folder { handled } else { READ_FILE },
            ))
        };
        let granted = grants.iter().filter(|grant| rights(grant).is_some());
        Ok(Self {
            places: granted.map(place).collect::<io::Result<_>>()?,
            handled,
        })
    }

    fn enter(&self, key: Key) -> io::Result<()> {
        let ruleset = sys::new_ruleset(self.handled, key)?;
        for (place, rights) in &self.places {
            sys::add_rule(&ruleset, place, *rights, key)?;
        }
        for file in own_files(rustix::process::getpid()) {
            sys::add_rule(&ruleset, &file?, READ_FILE, key)?;
        }
        sys::enter_landlock(&ruleset, key)
    }
}

fn own_files(process: Pid) -> impl Iterator<Item = io::Result<OwnedFd>> {
    let path = move |name| format!("/proc/{}/{name}", process.as_raw_pid());
    OWN_FILES.into_iter().map(path).map(locate)
}

fn locate(path: impl AsRef<Path>) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path.as_ref(), flags, Mode::empty())?)
}

fn rights(grant: &Grant) -> Option<landlock::BitFlags<AccessFs>> {
    match grant.access {
        Access::Passage | Access::Link(_) => None,
        Access::Read => Some(AccessFs::from_read(LATEST)),
        Access::Write => Some(AccessFs::from_all(LATEST)),
    }
}

/// What an older kernel cannot refuse, seccomp does.
fn prepare(grants: &[Grant]) -> Result<OwnedFd> {
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(LATEST))
        .and_then(|ruleset| ruleset.handle_access(AccessNet::from_all(LATEST)))
        .and_then(|ruleset| ruleset.scope(Scope::from_all(LATEST)))
        .and_then(Ruleset::create)
        .step("create a Landlock ruleset")?;
    let proc = Grant {
        path: "/proc".into(),
        access: Access::Read,
    };
    for grant in grants.iter().chain([&proc]) {
        let Some(rights) = rights(grant) else {
            continue;
        };
        let step = format_args!("allow {}", grant.path.display());
        let rule = PathBeneath::new(PathFd::new(&grant.path).step(step)?, rights);
        ruleset = ruleset.add_rule(rule).step(step)?;
    }
    Option::from(ruleset)
        .ok_or("the kernel does not offer it")
        .step("use Landlock")
}
