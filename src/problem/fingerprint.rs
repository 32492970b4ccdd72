//! Hashes that change exactly when the result of a test could.

use std::io;

use super::{Checker, Problem, Test, Validator};
use crate::model::{Data, NamedFile, digest};

impl Test {
    /// A hash of all that this test brings to a run. Its name and visibility are no part of it.
    pub fn fingerprint(&self) -> io::Result<String> {
        Ok(digest(&(
            hash(&self.input)?,
            self.answer.as_ref().map(hash).transpose()?,
            &self.handling.args,
            &self.handling.checker_args,
            &self.handling.comparison,
            files(&self.files)?,
        )))
    }
}

impl Problem {
    /// A hash of all that decides the result of a test, apart from the test itself, the
    /// submission and [`limits`](Self::limits). Scoring is no part of it.
    pub fn checker_fingerprint(&self) -> io::Result<String> {
        let checker = match &self.checker {
            Checker::Jugs(rules) => digest(rules),
            Checker::Compare(comparison) => digest(comparison),
            Checker::Programs(programs) => validators(programs)?,
            Checker::Interactor => String::new(),
        };
        let included = self.admission.included.iter();
        let included = included.map(|(language, added)| Ok((language, files(added)?)));
        Ok(digest(&(
            checker,
            validators(self.interactor.as_slice())?,
            self.accept_presentation_errors,
            &self.io,
            &self.admission.languages,
            self.admission.source_bytes,
            included.collect::<io::Result<Vec<_>>>()?,
        )))
    }
}

fn validators(programs: &[Validator]) -> io::Result<String> {
    let parts = programs
        .iter()
        .map(|program| Ok((program.source.hash()?.to_string(), program.protocol)));
    Ok(digest(&parts.collect::<io::Result<Vec<_>>>()?))
}

fn files(files: &[NamedFile]) -> io::Result<Vec<(String, String)>> {
    let entry = |file: &NamedFile| Ok((file.path.display().to_string(), hash(&file.data)?));
    files.iter().map(entry).collect()
}

fn hash(data: &Data) -> io::Result<String> {
    Ok(data.hash()?.to_string())
}
