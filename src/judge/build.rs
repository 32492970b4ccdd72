//! Builds a submission for a problem, with what its runs need beside them.

use std::collections::{BTreeMap, HashSet};

use super::context::Context;
use super::precheck;
use crate::language::{BuildPlan, Program};
use crate::model::{NamedFile, Ruling};
use crate::problem::is_test_file;

impl Context<'_> {
    /// Builds a submission, which finds its own data files and the included ones where it runs.
    pub fn build_submission(&self, plan: &BuildPlan) -> Result<Program, Ruling> {
        precheck::require(self, plan)?;
        // A program may read such a file in place of standard input if it is there, as at home.
        let is_own_test = |file: &&NamedFile| {
            let name = file
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            is_test_file(&name)
                || ["in.txt", "input.txt", "out.txt", "output.txt"].contains(&&*name)
        };
        let own = Vec::from_iter(plan.data_among(&plan.files).filter(|it| !is_own_test(it)));
        let folder = plan.entry.parent().unwrap_or(&plan.entry);
        let beside_entry = own
            .iter()
            .filter_map(|it| Some((it.path.strip_prefix(folder).ok()?, &it.data)));
        let included = plan.data_among(
            self.problem
                .admission
                .included_for(plan.language.as_deref()),
        );
        let named = own
            .iter()
            .copied()
            .chain(included)
            .map(|it| (&*it.path, &it.data));
        let files = BTreeMap::from_iter(beside_entry.chain(named)).into_iter();
        let mut program = self
            .build(plan)
            .map_err(|it| self.without_hidden_code(it))?;
        program.data_files = files
            .map(|(path, data)| NamedFile {
                path: path.into(),
                data: data.clone(),
            })
            .collect();
        Ok(program)
    }

    /// `ruling` without the lines of hidden unit tests that a compiler has quoted.
    fn without_hidden_code(&self, mut ruling: Ruling) -> Ruling {
        let files = self
            .problem
            .harness
            .iter()
            .flat_map(|it| &it.hidden_sources);
        let text = String::from_iter(
            files
                .flat_map(|it| it.read())
                .map(|it| format!("{}\n", String::from_utf8_lossy(&it))),
        );
        let hidden = HashSet::<&str>::from_iter(text.lines().map(str::trim));
        if !hidden.is_empty()
            && let Some(messages) = &mut ruling.detail_mut().stderr
        {
            let mut lines = messages.lines().peekable();
            let mut kept = Vec::new();
            while let Some(line) = lines.next() {
                match hidden.contains(line.trim()) {
                    true => drop(lines.next_if(|it| it.trim() == "^")),
                    false => kept.push(line),
                }
            }
            *messages = kept.join("\n");
        }
        ruling
    }
}
