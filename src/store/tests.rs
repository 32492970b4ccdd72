use super::*;
use crate::model::{Grade, Isolation, Limits, Ruling, Shard, TestResult, Usage, Verdict};

fn conditions() -> Conditions {
    Conditions {
        checker: "tokens".into(),
        limits: Limits::default(),
        isolation: Isolation::Both,
        version: "1",
    }
}

fn in_memory() -> Store {
    Store::open(None, Job::new(JobKind::Verify, "p", Shard::WHOLE)).unwrap()
}

/// Stores a result, and one for each of three tests of which only `a` says anything.
fn put(store: &Store, basis: &Basis) {
    let tests = [
        ("a", Verdict::Accepted),
        ("b", Verdict::JudgeError),
        ("c", Verdict::Skipped),
    ];
    let tests = tests.map(|(name, verdict)| {
        let result = TestResult {
            name: name.into(),
            ruling: Ruling::plain(verdict),
            usage: Usage::default(),
            hidden: false,
        };
        (name.to_owned(), result)
    });
    store
        .put_tests(basis, tests.iter().map(|it| (&it.0, &it.1)))
        .unwrap();
    store.put_result(basis, true, &()).unwrap();
}

/// Whether the whole result holds, and how many of its tests do.
fn held(store: &Store, basis: &Basis) -> (bool, usize) {
    (
        store.is_current(basis).unwrap(),
        store.tests(basis).unwrap().len(),
    )
}

#[test]
fn a_result_holds_only_while_every_part_of_its_key_does() {
    let (store, basis) = (
        in_memory(),
        conditions().basis("s", &ProgramKey::default(), &()),
    );
    put(&store, &basis);
    let changes: [fn(&mut ProgramKey, &mut Conditions); 8] = [
        |program, _| program.hash = "x".into(),
        |program, _| program.language = Some("x".into()),
        |program, _| program.entry = Some("x".into()),
        |program, _| program.toolchain = Some("x".into()),
        |_, conditions| conditions.checker = "x".into(),
        |_, conditions| conditions.limits.output_bytes += 1,
        |_, conditions| conditions.isolation = Isolation::None,
        |_, conditions| conditions.version = "2",
    ];
    for change in changes {
        let (mut program, mut conditions) = (ProgramKey::default(), conditions());
        change(&mut program, &mut conditions);
        assert_eq!(
            held(&store, &conditions.basis("s", &program, &())),
            (false, 0)
        );
    }
    assert_eq!(held(&store, &basis), (true, 1));
    let rescored = conditions().basis("s", &ProgramKey::default(), &"other points");
    assert_eq!(held(&store, &rescored), (false, 1));
    store.put_result(&basis, false, &"JE").unwrap();
    assert_eq!(held(&store, &basis), (false, 1));
}

#[test]
fn a_change_is_listed_until_it_is_committed() {
    let store = in_memory();
    let changes = |score| {
        let grade = Grade {
            verdict: Verdict::WrongAnswer,
            score: Some(score),
        };
        store.changes([("1", "Ada", grade)].into_iter()).unwrap()
    };
    assert_eq!(changes(5.0).list, []);
    changes(5.0).commit(&store).unwrap();
    assert_eq!([7.0, 7.0, 5.0].map(|it| changes(it).list.len()), [1, 1, 0]);
}

#[test]
fn a_merge_takes_what_each_manifest_lists_and_nothing_stale() {
    let folder = tempfile::tempdir().unwrap();
    let basis = |subject: &str, hash: &str| {
        let program = ProgramKey {
            hash: hash.into(),
            ..ProgramKey::default()
        };
        conditions().basis(subject, &program, &())
    };
    let folders = [(1, "a", "b"), (2, "b", "a")].map(|(number, own, stale)| {
        let path = folder.path().join(own);
        let job = Job::new(JobKind::Verify, "p", Shard { number, count: 2 });
        let store = Store::open(Some(&path), job).unwrap();
        put(&store, &basis(own, "new"));
        put(&store, &basis(stale, "old"));
        let mut manifest = Manifest::new(Isolation::Both);
        manifest.subjects.insert((0, own.into()));
        store.finish(&manifest).unwrap();
        path
    });
    let (shards, target) = (Shards::open(&folders, "out".as_ref()).unwrap(), in_memory());
    assert_eq!(shards.copy_into(&target).unwrap().subjects.len(), 2);
    for subject in ["a", "b"] {
        assert_eq!(held(&target, &basis(subject, "new")), (true, 1));
        assert_eq!(held(&target, &basis(subject, "old")), (false, 0));
    }
}
