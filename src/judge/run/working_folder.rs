//! The files that a run finds in its working folder.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::judge::executor::Executor;
use crate::model::Data;
use crate::problem::Test;
use crate::sandbox::Slot;

pub fn fill(executor: &Executor<'_>, slot: &mut Slot, test: &Test) -> io::Result<()> {
    match executor.uses_files() {
        true => slot.fill_folder(&working_files(executor, test)),
        false => Ok(()),
    }
}

/// What the working folder holds for `test`. Its files win, also over a folder of the same name.
fn working_files<'a>(executor: &'a Executor<'_>, test: &'a Test) -> BTreeMap<&'a Path, &'a Data> {
    let problem = executor.context.problem;
    let streams = [&problem.io.input_file, &problem.io.output_file];
    let is_stream = |path: &Path| streams.into_iter().flatten().any(|it| path.starts_with(it));
    let own = executor
        .program
        .data_files
        .iter()
        .filter(|it| !is_stream(&it.path));
    let mut files = BTreeMap::<&Path, &Data>::new();
    for file in problem.files_for(test).chain(own) {
        let path = &*file.path;
        let has_inner = (files.range(path..).next()).is_some_and(|it| it.0.starts_with(path));
        if !has_inner && !path.ancestors().any(|it| files.contains_key(it)) {
            files.insert(path, &file.data);
        }
    }
    files
}
