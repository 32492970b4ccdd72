//! Isolation by namespaces: a file system that holds only the grants, and no other process.

use std::ffi::{CStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::StatVfsMountFlags;
use rustix::io::Errno;
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::process::{self, DumpableBehavior, Signal};

use super::error::{Result, Step};
use super::grants::{Access, Grant};
use super::sys;

/// Where the host's file system stays while the grants are taken from it.
const HOST: &str = "/.host";

/// Moves this process into new namespaces. Its children, but not it, get a new PID namespace.
pub fn enter(grants: &[Grant]) -> Result<()> {
    unshare_as_same_user()?;
    pivot_to_empty_root().step("mount an empty root")?;
    for grant in grants {
        place(grant).step(format_args!("mount {}", grant.path.display()))?;
    }
    link_standard_streams().step("make /dev")?;
    start_init().step("mount /proc")?;
    let mounts = fs::read(format!("{HOST}/proc/self/mountinfo")).step("list the mounts")?;
    detach_host().step("detach the host's files")?;
    make_read_only(&mounts, grants).step("make the mounts read-only")
}

fn unshare_as_same_user() -> Result<()> {
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    sys::unshare_namespaces().step("create a user namespace")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{user} {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{group} {group} 1")))
        .step("map the user into a namespace")
}

fn pivot_to_empty_root() -> io::Result<()> {
    mount::mount_change(
        "/",
        MountPropagationFlags::PRIVATE | MountPropagationFlags::REC,
    )?;
    // Any folder that always exists will do: the pivot uncovers it again.
    mount::mount("tmpfs", "/dev", "tmpfs", MountFlags::NOSUID, c"mode=755")?;
    let old_root = format!("/dev{HOST}");
    fs::create_dir(&old_root)?;
    process::pivot_root("/dev", old_root)?;
    Ok(process::chdir("/")?)
}

fn place(grant: &Grant) -> io::Result<()> {
    let path = Path::new(&grant.path);
    match &grant.access {
        Access::Passage => fs::create_dir_all(path),
        Access::Link(target) => symlink(target, path),
        Access::Read | Access::Write => {
            let mut source = OsString::from(HOST);
            source.push(path);
            if fs::metadata(&source)?.is_dir() {
                fs::create_dir_all(path)?;
            } else {
                File::create_new(path)?;
            }
            Ok(mount::mount_bind_recursive(&source, path)?)
        }
    }
}

/// Programs open `/dev/stdin` by name, which leads through `/proc`.
fn link_standard_streams() -> io::Result<()> {
    symlink("/proc/self/fd", "/dev/fd")?;
    for (number, name) in ["stdin", "stdout", "stderr"].iter().enumerate() {
        symlink(format!("/proc/self/fd/{number}"), format!("/dev/{name}"))?;
    }
    fs::create_dir_all("/proc")
}

/// Starts the first process of the PID namespace. Only a process inside can mount its `/proc`,
/// and when this one dies the kernel kills all the others.
#[allow(unsafe_code)]
fn start_init() -> io::Result<()> {
    let (mut outcome, mut report) = io::pipe()?;
    let init = move || {
        let ready = process::set_parent_process_death_signal(Some(Signal::KILL))
            .and_then(|()| process::set_dumpable_behavior(DumpableBehavior::NotDumpable))
            .and_then(|()| mount_proc());
        let errno = ready.err().map_or(0, Errno::raw_os_error);
        // If nobody reads this, the supervisor died before the signal was asked for.
        if report.write_all(&errno.to_ne_bytes()).is_ok() {
            // SAFETY: a fork has one thread.
            unsafe { sys::idle_as_init() };
        }
    };
    // SAFETY: only a process with one thread can have entered a user namespace.
    unsafe { sys::fork(init) }?;
    let mut errno = [0; 4];
    outcome.read_exact(&mut errno)?;
    match i32::from_ne_bytes(errno) {
        0 => Ok(()),
        errno => Err(io::Error::from_raw_os_error(errno)),
    }
}

fn mount_proc() -> rustix::io::Result<()> {
    let flags = MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    let with = |options: &CStr| mount::mount("proc", "/proc", "proc", flags, options);
    match with(c"hidepid=2,subset=pid") {
        // Before Linux 5.8, which is where Landlock is missing too.
        Err(Errno::INVAL) => with(c"hidepid=2"),
        outcome => outcome,
    }
}

fn detach_host() -> io::Result<()> {
    mount::unmount(HOST, UnmountFlags::DETACH)?;
    fs::remove_dir(HOST)
}

/// Remounts each mount, since a granted folder brings the mounts inside it along.
fn make_read_only(mountinfo: &[u8], grants: &[Grant]) -> io::Result<()> {
    let points = mountinfo
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4))
        .map(unescape);
    for point in points.filter(|point| !point.starts_with(HOST)) {
        // A device can be written on a read-only mount, but not given another mode.
        let is_workspace = |grant: &Grant| grant.access == Access::Write && point == grant.path;
        if grants.iter().any(is_workspace) && point.is_dir() {
            continue;
        }
        let locked = match rustix::fs::statvfs(&point) {
            Ok(status) => status.f_flag & (StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC),
            // What this process cannot reach, its runs cannot either.
            Err(Errno::ACCESS | Errno::NOENT) => continue,
            Err(error) => return Err(error.into()),
        };
        let kept = MountFlags::from_bits_retain(locked.bits() as u32);
        let flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | kept;
        mount::mount_remount(&point, flags, "")?;
    }
    Ok(())
}

/// Undoes the `\040` notation of `mountinfo`.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for (octal, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        path.push(octal.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        path.extend_from_slice(rest);
    }
    OsString::from_vec(path).into()
}
