//! A course system's download, whatever its entries are called, is sorted into students.
#![no_main]

use std::sync::LazyLock;

use pourjudge::language::Catalog;

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::load().unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = pourjudge_fuzz::unpack(data);
    pourjudge::class::download::count_students(folder.path(), &CATALOG);
    if let Ok(source) = pourjudge::archive::read_program(folder.path()) {
        let _ = CATALOG.plan(&source);
    }
});
