//! Hashes that change exactly when the result of a test could.

use std::io;

use super::{Checker, Problem, Test, TestKind, Validator};
use crate::archive::FileStamp;
use crate::model::{Data, NamedFile, digest};

impl Test {
    /// A hash of all that this test brings to a run. Its name and visibility are no part of it.
    pub fn fingerprint(&self) -> io::Result<String> {
        let usual = digest(&(
            hash(&self.input)?,
            self.answer.as_ref().map(hash).transpose()?,
            self.args(),
            &self.handling.checker_args,
            &self.handling.comparison,
            files(&self.files)?,
        ));
        // Stored classes know their problems by the usual fingerprints.
        Ok(match (self.exit_code(), self.kind()) {
            (None, TestKind::Program) => usual,
            more => digest(&(&usual, more)),
        })
    }
}

impl Problem {
    /// The [`fingerprint`](Test::fingerprint) of each test.
    pub(crate) fn test_fingerprints(&self) -> io::Result<Vec<String>> {
        self.tests.iter().map(Test::fingerprint).collect()
    }

    /// A hash of the programs that make and answer new inputs; none if it has no generator.
    pub(crate) fn generator_fingerprint(&self) -> io::Result<Option<String>> {
        let Some(generator) = &self.generator else {
            return Ok(None);
        };
        let hashes = [generator]
            .into_iter()
            .chain(&self.solution)
            .map(|it| Ok(it.hash()?.to_string()));
        let validators = programs_fingerprint(&self.input_validators)?;
        Ok(Some(digest(&(
            hashes.collect::<io::Result<Vec<_>>>()?,
            validators,
        ))))
    }

    /// A hash that changes whenever a file that judging reads is written to, even if it is restored.
    pub(crate) fn file_stamps(&self) -> String {
        let checkers = match &self.checker {
            Checker::Programs(programs) => &programs[..],
            _ => &[],
        };
        let tools = checkers
            .iter()
            .chain(&self.interactor)
            .chain(&self.input_validators);
        let files = (tools.flat_map(|tool| &tool.source.files))
            .chain(self.grader.iter().flat_map(|it| &it.files))
            .chain(&self.files)
            .chain(self.admission.builds.values().flat_map(|it| &it.jars))
            .chain(self.admission.included.values().flatten());
        let data = self.tests.iter().flat_map(Test::data);
        let stamp = |data: &Data| match data {
            Data::File(path) => FileStamp::of(path),
            Data::Bytes(_) => None,
        };
        digest(&Vec::from_iter(
            data.chain(files.map(|file| &file.data)).filter_map(stamp),
        ))
    }

    /// A hash of all that decides the result of a test, apart from the test itself, the
    /// submission and [`limits`](Self::limits). Scoring is no part of it.
    pub fn checker_fingerprint(&self) -> io::Result<String> {
        let checker = match &self.checker {
            Checker::Jugs(rules) => digest(rules),
            Checker::Compare(comparison) => digest(comparison),
            Checker::Programs(programs) => programs_fingerprint(programs)?,
            Checker::Interactor => String::new(),
        };
        let included = self.admission.included.iter();
        let included = included.map(|(language, added)| Ok((language, files(added)?)));
        let builds =
            self.admission.builds.iter().map(|(language, it)| {
                Ok((language, &it.entry, &it.file, &it.flags, files(&it.jars)?))
            });
        let tester = self
            .harness
            .as_ref()
            .map(|it| &it.tester)
            .filter(|it| it.is_some());
        Ok(digest(&(
            builds.collect::<io::Result<Vec<_>>>()?,
            checker,
            programs_fingerprint(tester.unwrap_or(&self.interactor).as_slice())?,
            self.accept_presentation_errors,
            (&self.io, files(&self.files)?, self.exit_code),
            &self.admission.languages,
            self.admission.source_bytes,
            included.collect::<io::Result<Vec<_>>>()?,
            (self.package, self.admission.takes_answers),
            self.grader
                .as_ref()
                .map(|it| it.hash().map(|it| it.to_string()))
                .transpose()?,
        )))
    }
}

/// A hash of checkers, interactors or input validators.
pub(crate) fn programs_fingerprint(programs: &[Validator]) -> io::Result<String> {
    let parts = programs.iter().map(|Validator { source, protocol }| {
        let hash = source.hash()?.to_string();
        Ok((hash, &source.language, &source.entry, protocol))
    });
    Ok(digest(&parts.collect::<io::Result<Vec<_>>>()?))
}

fn files(files: &[NamedFile]) -> io::Result<Vec<(String, String)>> {
    let entry = |file: &NamedFile| Ok((file.path.display().to_string(), hash(&file.data)?));
    files.iter().map(entry).collect()
}

fn hash(data: &Data) -> io::Result<String> {
    Ok(data.hash()?.to_string())
}
