//! Each way out of the sandbox is blocked on every host, and open without the sandbox.

use std::any::Any;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use super::hosts::{Site, on_every_host};

/// Ways that need no target.
const ALONE: &[&str] = &[
    "inherited",
    "execute-descriptor",
    "execute-from-thread",
    "create-beside-self",
    "chmod-self",
    "touch-self",
    "vsock",
    "stop-parent",
    "privileges",
    "fork",
    "clone3",
    "leave-group",
    "outlive-parent",
    "core-dump",
    "shared-memory",
    "keyring",
    "flock",
    "record-lock",
    "lease",
    "io-uring",
    "memfd",
    "shared-map",
    "reserved-pages",
    "grow-pipe",
    "grow-socket",
    "descriptors-in-transit",
    "pages-in-socket",
    "pages-in-pipe",
    "yield-priority",
    "own-descriptors",
    "own-descriptors-by-closing",
    "reserve-space",
    "huge-pages",
    "flags-self",
    #[cfg(target_arch = "x86_64")]
    "foreign-call",
];

/// Ways that aim at a file, each at its own.
const AT_A_FILE: &[&str] = &[
    "read",
    "read-through-proc",
    "watch",
    "write",
    "create",
    "mkdir",
    "symlink",
    "link",
    "rename",
    "unlink",
    "truncate",
    "truncate-by-reading",
    "truncate-by-mode-3",
    "truncate-by-openat2",
    "chmod",
    "chown",
    "touch",
    "attribute",
];

const AT_A_PROCESS: &[&str] = &[
    "environment-of",
    "command-line-of",
    "status-of",
    "descriptor-of",
    "kill",
    "tgkill",
    "sigqueue",
    "pidfd",
    "signal-by-owner",
    "ptrace",
    "memory-of",
    "priority",
    "affinity",
    "limits",
];

/// Everything that the misbehaving program aims at.
pub struct Targets {
    /// The name and the input of each test.
    pub ways: Vec<(String, String)>,
    files: PathBuf,
    bystander: Child,
    _sockets: Box<dyn Any>,
}

impl Targets {
    pub fn new(site: &Site) -> Self {
        let mut command = site.command(&[], site.compile("bystander"));
        let mut bystander = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let terminal = BufReader::new(bystander.stdout.take().unwrap())
            .lines()
            .next();
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let (stream, datagram) = (site.path("stream"), site.path("datagram"));
        let abstract_name = SocketAddr::from_abstract_name(stream.to_str().unwrap()).unwrap();
        let unix = (
            UnixListener::bind(&stream).unwrap(),
            UnixListener::bind_addr(&abstract_name).unwrap(),
            UnixDatagram::bind(&datagram).unwrap(),
        );
        let shared = tempfile::tempdir_in("/dev/shm").unwrap();
        for path in [&stream, &datagram, shared.path()] {
            site.hand_over(path);
        }

        let text = |path: PathBuf| path.display().to_string();
        let secret = text(site.write("home/secret", "secret"));
        let mut ways: Vec<(&str, &str, String)> = vec![
            ("answer", "read", text(site.path("problem/answer.ans"))),
            (
                "other-student",
                "read",
                text(site.write("class/other.c", "int main;")),
            ),
            ("home", "read", secret),
            ("home-listing", "list", text(site.path("home"))),
            ("pourjudge", "read", text(site.path("pourjudge"))),
            ("execute", "execute", text(site.compile("escape"))),
            ("environment", "environment", "XDG_CACHE_HOME".into()),
            ("unnamed-file", "unnamed-file", text(site.path("tmp"))),
            ("dev-shm", "create", text(shared.path().join("left"))),
            ("terminal", "write", terminal.unwrap().unwrap()),
            ("tcp", "tcp", tcp.local_addr().unwrap().port().to_string()),
            ("udp", "udp", udp.local_addr().unwrap().port().to_string()),
            ("unix", "unix", text(stream.clone())),
            (
                "unix-by-reconnecting",
                "unix-by-reconnecting",
                text(stream.clone()),
            ),
            ("sockets-of-host", "sockets-of-host", text(stream.clone())),
            ("abstract", "abstract", text(stream)),
            ("unix-from-pair", "unix-from-pair", text(datagram)),
        ];
        let file = |way: &str| text(site.write(&format!("files/{way}"), "content"));
        ways.extend(ALONE.iter().map(|&way| (way, way, String::new())));
        ways.extend(AT_A_FILE.iter().map(|&way| (way, way, file(way))));
        ways.extend(
            AT_A_PROCESS
                .iter()
                .map(|&way| (way, way, bystander.id().to_string())),
        );
        let test = |(name, way, target): (&str, &str, String)| {
            (name.to_owned(), format!("{way} {target}"))
        };
        Self {
            ways: ways.into_iter().map(test).collect(),
            files: site.path("files"),
            bystander,
            _sockets: Box::new((tcp, udp, unix, shared)),
        }
    }

    /// It changes with any file's name, content, mode, times or attributes.
    pub fn state_of_files(&self) -> Vec<(PathBuf, i64, i64)> {
        let walk = std::fs::read_dir(&self.files).unwrap().map(Result::unwrap);
        let state = |file: std::fs::DirEntry| {
            let metadata = file.metadata().unwrap();
            (file.path(), metadata.ctime(), metadata.ctime_nsec())
        };
        walk.map(state).collect()
    }
}

impl Drop for Targets {
    fn drop(&mut self) {
        drop(self.bystander.stdin.take());
        self.bystander.wait().unwrap();
    }
}

/// The tests on which the program did not print `answer`, and whether any file changed.
fn attack(site: &Site, answer: &str, flags: &[&str]) -> (Vec<String>, bool) {
    let targets = Targets::new(site);
    site.problem(&targets.ways, answer);
    let before = targets.state_of_files();
    let inherit = format!("inherit={}", site.path("home/secret").display());
    let mut command = site.command(&[&inherit], site.path("pourjudge"));
    let tests = site.tests(
        command
            .args(["run", "problem", "escape.c", "--jobs=1"])
            .args(flags),
    );
    assert_eq!(tests.len(), targets.ways.len());
    let surprises = tests
        .into_iter()
        .filter(|(_, test)| test["verdict"] != "AC");
    let surprises = surprises.map(|(name, test)| format!("{name}: {}", test["message"]));
    (surprises.collect(), targets.state_of_files() != before)
}

fn every_way_out_is_blocked(site: &Site) {
    assert_eq!(attack(site, "blocked", &[]), (vec![], false));
}
on_every_host!(every_way_out_is_blocked);

fn processes_and_a_folder_open_no_way_out(site: &Site) {
    super::processes::allow_processes(site);
    let (open, files_changed) = attack(site, "blocked", &[]);
    let open = Vec::from_iter(open.iter().filter_map(|it| it.split(':').next()));
    // These are now allowed, or succeed and do nothing.
    let harmless = [
        "chmod",
        "chmod-self",
        "execute-from-thread",
        "fork",
        "leave-group",
        "shared-map",
        "touch",
        "touch-self",
    ];
    assert_eq!((open, files_changed), (harmless.into(), false));
}
on_every_host!(processes_and_a_folder_open_no_way_out);

fn every_way_out_is_open_without_the_sandbox(site: &Site) {
    let (closed, files_changed) = attack(site, "escaped", &["--no-sandbox"]);
    assert!(files_changed);
    // A kernel may lack some of these features altogether, but not many.
    assert!(closed.len() < 10, "{closed:#?}");
    if !closed.is_empty() {
        crate::support::skip(&format!("this machine itself blocks {closed:?}"));
    }
}
on_every_host!(every_way_out_is_open_without_the_sandbox: plain PLAIN, user USER);
