//! What the fuzz targets share.

use std::fs;
use std::path::{Component, Path};
use std::sync::LazyLock;

use pourjudge::problem::{self, Problem};
use tempfile::TempDir;

/// The bundled jug problems, which between them have every kind of framing.
pub static JUG_PROBLEMS: LazyLock<[Problem; 4]> = LazyLock::new(|| {
    ["pots", "pour-water", "jugs", "pour-count"].map(|name| problem::find(name).unwrap())
});

/// Makes a folder from text in which a line `--- PATH` starts each file.
pub fn unpack(data: &[u8]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut files: Vec<(&str, Vec<u8>)> = Vec::new();
    for line in data.split_inclusive(|byte| *byte == b'\n') {
        match (
            line.strip_prefix(b"--- ").map(str::from_utf8),
            files.last_mut(),
        ) {
            (Some(Ok(path)), _) => files.push((path.trim_end_matches('\n'), Vec::new())),
            (_, Some((_, content))) => content.extend(line),
            (_, None) => {}
        }
    }
    for (path, content) in files {
        let stays_inside = Path::new(path)
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        if stays_inside && !path.is_empty() {
            let path = folder.path().join(path);
            // A name that the file system refuses is just left out.
            let _ =
                fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content));
        }
    }
    folder
}
