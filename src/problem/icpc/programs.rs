//! A package's own programs: its validators, its grader, and what it adds to submissions.

use super::metadata::{Package, language_ids};
use crate::archive::extension;
use crate::language::{CHECKTESTDATA, SCRIPTS};
use crate::model::{NamedFile, Source};
use crate::problem::place::Place;
use crate::problem::{Checker, Problem, ProblemError, Protocol, Validator};

/// The extensions of the format's languages, known to pourjudge or not, and of its grammars.
const SOURCES: &str = "ada adb a68 apl c c++ cc cl cob cpp cr cs ctd cxx d dart erl ex f90 forth fs go hs \
    java jl js kt lisp lua m ml mod nim odin pas php pl pm py py2 py3 rb rkt rs scala sh sim sno ss st swift \
    ts vb viva zig";

/// What an included file has that starts the submission in processes of its own.
const STARTS_PROCESSES: [&str; 4] = ["fork(", "popen(", "subprocess", "multiprocessing"];
const RUNNER_PROCESSES: u32 = 8;

impl Package<'_> {
    pub(super) fn set_checker(&self, problem: &mut Problem) -> Result<(), ProblemError> {
        let mut programs = self.programs_in("output_validators", problem)?;
        if !self.top.children_of("output_validator")?.is_empty() {
            programs = vec![self.program(&self.top.require("output_validator")?)?];
        }
        let needs_one = self.kind.interactive || self.kind.multi_pass;
        if !self.kind.custom_validation.unwrap_or(!programs.is_empty()) && !needs_one {
            return Ok(());
        }
        if programs.iter().any(may_import_from_working_folder) {
            // A submitted module could take the place of one that the validator uses.
            problem.package.shows_source = false;
        }
        let mut validators = Vec::from_iter(programs.into_iter().map(validator));
        match validators.len() {
            0 => {
                return Err(self
                    .top
                    .invalid("it needs an output validator, and has none"));
            }
            2.. if needs_one => {
                return Err(self
                    .top
                    .invalid("an interactive or multi-pass problem has one validator"));
            }
            _ if self.kind.interactive => {
                (problem.interactor, problem.checker) = (validators.pop(), Checker::Interactor)
            }
            _ => problem.checker = Checker::Programs(validators),
        }
        Ok(())
    }

    pub(super) fn add_input_validators(&self, problem: &mut Problem) -> Result<(), ProblemError> {
        for folder in ["input_validators", "input_format_validators"] {
            for mut source in self.programs_in(folder, problem)? {
                match extension(&source.files[0].path).as_str() {
                    "viva" => problem.notes.push(format!(
                        "{folder}/{} is not run: it is a VIVA grammar",
                        source.name
                    )),
                    "ctd" if source.files.len() == 1 => {
                        source.language = Some(CHECKTESTDATA.into());
                        // As testlib's do, it exits with 0 for a legal input.
                        let protocol = Protocol::Testlib;
                        problem
                            .input_validators
                            .push(Validator { source, protocol });
                    }
                    _ => problem.input_validators.push(validator(source)),
                }
            }
        }
        Ok(())
    }

    /// The one program in `graders/`.
    pub(super) fn grader(&self, problem: &mut Problem) -> Result<Source, ProblemError> {
        let graders = self.programs_in("graders", problem)?;
        let [grader] = graders.try_into().map_err(|_| {
            self.top
                .invalid("`grading: custom` needs one program in graders/")
        })?;
        Ok(grader)
    }

    pub(super) fn add_included(&self, problem: &mut Problem) -> Result<(), ProblemError> {
        for folder in self
            .top
            .children_of("include")?
            .iter()
            .filter(|it| it.is_folder())
        {
            let files = self.constants.in_files(folder, folder.files()?)?;
            if files.iter().any(starts_processes) {
                problem.limits.processes = RUNNER_PROCESSES;
            }
            // The older format starts from an included `main.py`, in whichever folder it is.
            let runner = files.iter().find(|it| it.path.ends_with("main.py"));
            for language in language_ids(folder.name()) {
                if let Some(runner) =
                    runner.filter(|_| self.kind.is_legacy && language.starts_with("py"))
                {
                    let settings = problem
                        .admission
                        .builds
                        .entry(language.clone())
                        .or_default();
                    settings.entry = Some(runner.path.display().to_string());
                }
                problem.admission.included.insert(language, files.clone());
            }
        }
        Ok(())
    }

    /// The programs in `folder`. What else it holds gets a note.
    fn programs_in(
        &self,
        folder: &str,
        problem: &mut Problem,
    ) -> Result<Vec<Source>, ProblemError> {
        let mut programs = Vec::new();
        for place in self.top.children_of(folder)? {
            let source = self.program(&place)?;
            match source.language.is_some() || source.files.iter().any(is_source) {
                true => programs.push(source),
                false => problem.notes.push(format!(
                    "{folder}/{} is not run: it is no program",
                    place.name()
                )),
            }
        }
        Ok(programs)
    }

    fn program(&self, place: &Place) -> Result<Source, ProblemError> {
        let mut source = place.program(place.name())?;
        source.files = self.constants.in_files(place, source.files)?;
        let has = |name: &&str| source.files.iter().any(|file| file.path == **name);
        if let Some(script) = ["build", "run"]
            .into_iter()
            .find(has)
            .filter(|_| place.is_folder())
        {
            (source.language, source.entry) = (Some(SCRIPTS.into()), Some(script.into()));
        }
        Ok(source)
    }
}

fn validator(source: Source) -> Validator {
    let protocol = Protocol::Icpc;
    Validator { source, protocol }
}

fn is_source(file: &NamedFile) -> bool {
    let extension = extension(&file.path);
    let is_runnable = |start: Vec<u8>| start.starts_with(b"#!") || start == b"\x7fELF";
    SOURCES.split_whitespace().any(|it| it == extension) || file.data.head(4).is_ok_and(is_runnable)
}

fn starts_processes(file: &NamedFile) -> bool {
    STARTS_PROCESSES.iter().any(|it| file.has_text(it))
}

fn may_import_from_working_folder(source: &Source) -> bool {
    let mut scripts = (source.files.iter()).filter(|it| it.path == *"run" || it.path == *"build");
    scripts.any(|script| {
        script.has_text("python")
            && [" -m ", "python3 -c ", "PYTHONPATH"]
                .iter()
                .any(|it| script.has_text(it))
    })
}
