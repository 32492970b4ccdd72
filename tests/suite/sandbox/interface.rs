//! The sandbox as a library user calls it, from a program whose `main` is not pourjudge's.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pourjudge::model::{Isolation, MIB};
use pourjudge::sandbox::{
    self, Bounds, Exceeded, Exit, Facts, Probe, Role, Sandbox, SandboxError, Spec, WarmStart,
    Workspace,
};

use super::hosts::{PLAIN, Site};

fn spec(role: Role, readable: &[PathBuf]) -> Spec {
    let bounds = Bounds {
        cpu: Duration::from_secs(20),
        wall: Duration::from_secs(60),
        memory: 4096 * MIB,
        short_stack: None,
        file_size: MIB,
        processes: 1,
    };
    Spec {
        readable: readable.to_vec(),
        ..Spec::new(role, bounds)
    }
}

const CONFINED: [Isolation; 3] = [Isolation::Both, Isolation::Namespaces, Isolation::Landlock];

fn run(
    sandbox: &mut Sandbox,
    argv: &[OsString],
    input: &str,
) -> Result<(Facts, String), SandboxError> {
    let [stdin, mut stdout] = [(); 2].map(|()| sandbox::memory_file().unwrap());
    std::os::unix::fs::FileExt::write_all_at(&stdin, input.as_bytes(), 0).unwrap();
    sandbox.start(argv, [stdin.as_fd(), stdout.as_fd(), stdout.as_fd()])?;
    let facts = sandbox.wait()?;
    let mut output = String::new();
    stdout
        .rewind()
        .and_then(|()| stdout.read_to_string(&mut output))
        .unwrap();
    Ok((facts, output.trim().to_owned()))
}

#[test]
fn what_is_private_stays_so_inside_a_readable_folder() {
    let Some(site) = Site::on(PLAIN) else { return };
    let escape = site.compile("escape");
    let open = site.write("opt/library/code", "code");
    let answer = site.write("opt/library/app/problem/1.ans", "42");
    let link = site.path("opt/library/link");
    std::os::unix::fs::symlink(&answer, &link).unwrap();
    let this_program = std::env::current_exe().unwrap();
    let mut spec = spec(
        Role::Run,
        &[escape.clone(), site.path("opt"), this_program.clone()],
    );
    spec.private.push(site.path("opt/library/app/problem"));
    for isolation in CONFINED {
        let mut sandbox = Sandbox::new(isolation, &spec).unwrap();
        let mut read = |path: &Path| {
            run(
                &mut sandbox,
                &[escape.clone().into()],
                &format!("read {}", path.display()),
            )
            .unwrap()
            .1
        };
        assert_eq!(
            [&open, &answer, &link, &this_program].map(|path| read(path)),
            ["escaped", "blocked", "blocked", "blocked"]
        );
    }
}

/// Even a compiler that has been taken over, and may write to its own folder, changes nothing else.
#[test]
fn a_build_changes_nothing_outside_its_folder() {
    let Some(site) = Site::on(PLAIN) else { return };
    let targets = super::escapes::Targets::new(&site);
    let before = targets.state_of_files();
    let mut spec = spec(Role::Build, &[site.path("escape"), site.path("files")]);
    fs::create_dir(site.path("work")).unwrap();
    spec.workspace = Some(Workspace {
        path: site.path("work"),
        quota: Some(MIB),
    });
    // A compiler starts programs and reads its grants; `chmod` and its like only pretend.
    let allowed = [
        "execute",
        "execute-from-thread",
        "fork",
        "own-descriptors",
        "read",
        "read-through-proc",
        "chmod",
        "chmod-self",
        "touch",
        "touch-self",
        "flock",
    ];
    for isolation in CONFINED {
        let mut sandbox = Sandbox::new(isolation, &spec).unwrap();
        for (name, input) in &targets.ways {
            let (_, output) = run(&mut sandbox, &[site.path("escape").into()], input).unwrap();
            assert!(
                output == "blocked" || allowed.contains(&name.as_str()),
                "{name} under {isolation:?}: {output}"
            );
        }
    }
    assert_eq!(targets.state_of_files(), before);
}

#[test]
fn a_flood_of_processes_is_stopped_and_removed() {
    let Some(site) = Site::on(PLAIN) else { return };
    let flood = site.compile("siblings");
    for isolation in CONFINED {
        let mut build =
            Sandbox::new(isolation, &spec(Role::Build, std::slice::from_ref(&flood))).unwrap();
        let (facts, _) = run(&mut build, &[flood.clone().into()], "").unwrap();
        assert_eq!(facts.exceeded, Some(Exceeded::Tasks));

        // A native program can run before the fork server does, with the server's rights.
        let mut warm = Sandbox::new(
            isolation,
            &spec(Role::Warm(WarmStart::Native), std::slice::from_ref(&flood)),
        )
        .unwrap();
        assert_eq!(
            run(&mut warm, &[flood.clone().into()], ""),
            Err(SandboxError::NotWarm)
        );
        let is_flood = |entry: &fs::DirEntry| {
            fs::read_link(entry.path().join("exe")).is_ok_and(|path| path == flood)
        };
        assert_eq!(
            fs::read_dir("/proc")
                .unwrap()
                .flatten()
                .filter(is_flood)
                .count(),
            0
        );
    }
}

#[test]
fn a_binary_that_is_still_open_for_writing_starts_once_it_is_closed() {
    let Some(site) = Site::on(PLAIN) else { return };
    let program = site.compile("strain");
    let isolation = Probe::start().finish().isolation().unwrap();
    let mut sandbox =
        Sandbox::new(isolation, &spec(Role::Run, std::slice::from_ref(&program))).unwrap();
    let writer = File::options().append(true).open(&program).unwrap();
    let (facts, output) = std::thread::scope(|scope| {
        scope.spawn(move || (std::thread::sleep(Duration::from_millis(50)), drop(writer)));
        run(&mut sandbox, &[program.clone().into()], "compute 0").unwrap()
    });
    assert_eq!((facts.exit, output.as_str()), (Exit::Code(0), "done"));

    fs::set_permissions(&program, fs::Permissions::from_mode(0o600)).unwrap();
    let refused = run(&mut sandbox, &[program.into()], "compute 0");
    assert_eq!(
        refused,
        Err(SandboxError::Exec {
            errno: libc::EACCES
        })
    );
}

#[test]
fn a_run_that_starts_on_one_core_may_use_them_all() {
    let Some(site) = Site::on(PLAIN) else { return };
    let program = site.compile("cores");
    let own = rustix::thread::sched_getaffinity(None).unwrap();
    let spec = Spec {
        core: (0..).find(|&core| own.is_set(core)),
        ..spec(Role::Run, std::slice::from_ref(&program))
    };
    for isolation in CONFINED.into_iter().chain([Isolation::None]) {
        let mut sandbox = Sandbox::new(isolation, &spec).unwrap();
        let (_, cores) = run(&mut sandbox, &[program.clone().into()], "").unwrap();
        assert_eq!(cores, own.count().to_string(), "{isolation:?}");
    }
}
