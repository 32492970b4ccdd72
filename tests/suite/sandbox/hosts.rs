//! The hosts that pourjudge must work on, imitated on this one.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use pourjudge::sandbox;
use serde_json::Value;
use tempfile::TempDir;

use crate::support;

/// What a host lacks, and the isolation that it is left with.
#[derive(Clone, Copy, Debug)]
pub struct Host {
    pub traits: &'static [&'static str],
    pub isolation: &'static str,
}

const fn host(traits: &'static [&'static str], isolation: &'static str) -> Host {
    Host { traits, isolation }
}

pub const PLAIN: Host = host(&[], "namespaces+landlock");
pub const USER: Host = host(&["user"], "namespaces+landlock");
pub const DOCKER: Host = host(&["no-namespaces", "no-mount"], "landlock");
pub const DOCKER_USER: Host = host(&["no-namespaces", "no-mount", "user"], "landlock");
pub const UBUNTU: Host = host(&["no-mount", "user"], "landlock");
pub const OLD_KERNEL: Host = host(&["no-landlock"], "namespaces");
pub const OLD_KERNEL_USER: Host = host(&["no-landlock", "user"], "namespaces");
pub const FIRST_LANDLOCK: Host = host(&["first-landlock", "user"], "namespaces+landlock");
pub const FIRST_LANDLOCK_ALONE: Host = host(&["first-landlock", "no-namespaces"], "landlock");
pub const NEITHER: Host = host(&["no-namespaces", "no-landlock"], "none");

/// Makes a module of tests that call `check` with a [`Site`] on each host.
macro_rules! on_every_host {
    ($check:ident) => {
        on_every_host!($check: plain PLAIN, user USER, docker DOCKER, docker_user DOCKER_USER,
            ubuntu UBUNTU, old_kernel OLD_KERNEL, old_kernel_user OLD_KERNEL_USER,
            first_landlock FIRST_LANDLOCK, first_landlock_alone FIRST_LANDLOCK_ALONE);
    };
    ($check:ident: $($name:ident $host:ident),*) => {
        mod $check {
            use crate::sandbox::hosts::*;
            $(#[test]
            fn $name() {
                if let Some(site) = Site::on($host) {
                    super::$check(&site);
                }
            })*
        }
    };
}
pub(super) use on_every_host;

/// A scratch folder on an imitated host, with pourjudge installed in it.
pub struct Site {
    pub host: Host,
    folder: TempDir,
}

impl Site {
    /// None if this machine lacks what the host is left with.
    pub fn on(host: Host) -> Option<Self> {
        let here = sandbox::Probe::start().finish();
        let lacking = (host.isolation.contains("namespaces") && here.namespaces.is_err())
            || (host.isolation.contains("landlock") && here.landlock_abi.is_err());
        if lacking {
            support::skip(&format!("this machine has no {}", host.isolation));
            return None;
        }
        let open = Permissions::from_mode(0o755);
        let folder = tempfile::Builder::new()
            .permissions(open)
            .tempdir()
            .unwrap();
        let site = Self { host, folder };
        site.compile("imitate");
        // An ordinary user may not be able to reach the build folder.
        let (built, installed) = (env!("CARGO_BIN_EXE_pourjudge"), site.path("pourjudge"));
        if fs::hard_link(built, &installed).is_err() {
            assert!(
                Command::new("cp")
                    .arg(built)
                    .arg(installed)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        for folder in ["home", "tmp"] {
            fs::create_dir(site.path(folder)).unwrap();
            site.hand_over(&site.path(folder));
        }
        Some(site)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file that belongs to the host's user.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = support::write(self.folder.path(), name, content);
        self.hand_over(&path);
        self.hand_over(path.parent().unwrap());
        path
    }

    pub fn hand_over(&self, path: &Path) {
        if self.host.traits.contains(&"user") && rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(path, Some(65534), Some(65534)).unwrap();
        }
    }

    /// Copies in the source of one of the test programs.
    pub fn program(&self, name: &str) -> PathBuf {
        let source = support::repository(&format!("tests/suite/sandbox/programs/{name}"));
        self.write(name, fs::read(source).unwrap())
    }

    pub fn compile(&self, name: &str) -> PathBuf {
        let (source, binary) = (self.program(&format!("{name}.c")), self.path(name));
        let mut compiler = Command::new("cc");
        compiler.arg(source).arg("-pthread").arg("-o").arg(&binary);
        assert!(compiler.status().unwrap().success());
        binary
    }

    /// Writes a problem whose tests are `(name, input)`, all with the same answer.
    pub fn problem(&self, tests: &[(String, String)], answer: &str) -> PathBuf {
        for (name, input) in tests {
            self.write(&format!("problem/{name}.in"), format!("{input}\n"));
            self.write(&format!("problem/{name}.ans"), answer);
        }
        self.path("problem")
    }

    /// `program` on the host, with `extra` traits.
    pub fn command(&self, extra: &[&str], program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.path("imitate"));
        command
            .args(self.host.traits.iter().filter(|_| !support::is_rerun()))
            .args(extra)
            .arg("--")
            .arg(program.as_ref())
            .current_dir(self.folder.path())
            .env("XDG_CACHE_HOME", self.path("home/cache"))
            .env("XDG_CONFIG_HOME", self.path("home/config"))
            .env(
                "PATH",
                format!(
                    "{}:{}",
                    std::env::var("PATH").unwrap(),
                    self.path("home/rust/bin").display()
                ),
            )
            .env("TMPDIR", self.path("tmp"));
        command
    }

    /// Whether the host's user can run `toolchain`.
    pub fn can_run(&self, toolchain: &str) -> bool {
        let reachable = || {
            self.command(&[], toolchain)
                .arg("--help")
                .output()
                .unwrap()
                .status
                .code()
                != Some(99)
        };
        support::installed(toolchain)
            && (reachable()
                || (toolchain == "rustc" && self.lend_rust())
                || support::skip(&format!("{toolchain} is out of an ordinary user's reach")))
    }

    /// Installs Rust in the user's home, since rustup keeps it in root's.
    fn lend_rust(&self) -> bool {
        let sysroot = Command::new("rustc")
            .arg("--print=sysroot")
            .output()
            .unwrap()
            .stdout;
        let sysroot = Path::new(str::from_utf8(&sysroot).unwrap().trim());
        fs::create_dir_all(self.path("home/rust")).unwrap();
        ["--link", "--force"].into_iter().any(|how| {
            let mut copy = Command::new("cp");
            copy.args(["-r", how]).args([
                sysroot.join("bin"),
                sysroot.join("lib"),
                self.path("home/rust"),
            ]);
            copy.output().unwrap().status.success()
        })
    }

    pub fn pourjudge(&self) -> Command {
        self.command(&[], self.path("pourjudge"))
    }

    /// The submissions in the results of `command`, which must name the host's isolation.
    pub fn results(&self, command: &mut Command) -> Vec<Value> {
        let confined = command
            .get_args()
            .all(|argument| argument != "--no-sandbox");
        let output = command.args(["--format", "json"]).output().unwrap();
        let mut results: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        let expected = if confined {
            self.host.isolation
        } else {
            "none"
        };
        assert_eq!(results["isolation"], expected, "{results:#}");
        serde_json::from_value(results["submissions"].take()).unwrap()
    }

    /// The tests of the one submission that `command` judges, by name.
    pub fn tests(&self, command: &mut Command) -> BTreeMap<String, Value> {
        let submission = self.results(command.arg("--all-tests")).remove(0);
        let tests = submission["tests"].as_array().unwrap();
        assert!(!tests.is_empty(), "{submission:#}");
        let named = |test: &Value| (test["name"].as_str().unwrap().to_owned(), test.clone());
        tests.iter().map(named).collect()
    }
}

#[test]
fn a_host_with_neither_feature_refuses_unless_told_otherwise() {
    let site = Site::on(NEITHER).unwrap();
    site.problem(&[("1".into(), "compute 0".into())], "done");
    site.compile("strain");
    let refused = site
        .pourjudge()
        .args(["run", "problem", "strain"])
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&refused.stderr);
    assert_eq!(refused.status.code(), Some(2));
    for cause in ["user namespace", "Landlock", "--no-sandbox"] {
        assert!(message.contains(cause), "{message}");
    }
    let tests = site.tests(
        site.pourjudge()
            .args(["run", "problem", "strain", "--no-sandbox"]),
    );
    assert_eq!(tests["1"]["verdict"], "AC");
}
