//! Lets a problem's trusted solution write the answers that its tests lack.

use std::io;
use std::path::PathBuf;

use crate::commands::error::CommandError;
use crate::judge::{Judge, Session};
use crate::model::{Data, Ruling};
use crate::problem::{Checker, Origin, Problem, Test};

/// Writes `NAME.ans` beside each input that has no answer, and returns how many it wrote.
pub fn write_missing_answers(judge: &Judge, problem: &mut Problem) -> Result<usize, CommandError> {
    let uses_answers = matches!(problem.checker, Checker::Compare(_) | Checker::Programs(_));
    if !uses_answers || !problem.tests.iter().any(Test::lacks_answer) {
        return Ok(0);
    }
    let written = write(judge, problem)?;
    for (index, path) in &written {
        problem.tests[*index].answer = Some(Data::File(path.clone()));
    }
    Ok(written.len())
}

fn write(judge: &Judge, problem: &Problem) -> Result<Vec<(usize, PathBuf)>, CommandError> {
    let refuse = |reason: &str| CommandError::Answers(reason.to_owned());
    if !matches!(&problem.origin, Origin::Path(path) if path.is_dir()) {
        return Err(refuse("the problem is not a folder"));
    }
    if problem.has_patterns() {
        return Err(refuse("they are patterns, which no solution prints"));
    }
    let solution = problem.solution.as_ref();
    let solution = solution.ok_or_else(|| refuse("the problem has no accepted solution"))?;
    let explain = |failure: &str, ruling: Ruling| {
        let stderr = ruling.stderr();
        refuse(&format!(
            "{} {failure}. {}\n{stderr}",
            solution.name, ruling.message
        ))
    };
    // The time limit may be the next thing to set, and must not stand in the way.
    let time_ms = problem.limits.time_ms.max(problem.tool_limits.time_ms);
    let session = Session::new(judge, problem).with_time_limit(time_ms);
    let program = session
        .build(solution)
        .map_err(|ruling| explain("cannot be built", ruling))?;
    let mut solver = session.solver(&program);
    let mut written = Vec::new();
    for (index, test) in problem.tests.iter().enumerate() {
        let (true, Data::File(input)) = (test.lacks_answer(), &test.input) else {
            continue;
        };
        let failed = |ruling| explain(&format!("fails on {}", test.name), ruling);
        // The input must reach the solution as it will reach submissions, once it has an answer.
        let answered = Test {
            answer: Some("".into()),
            ..test.clone()
        };
        let mut output = solver.output(&answered).map_err(failed)?;
        let name = test.name.rsplit('/').next().unwrap_or_default();
        let path = input.with_file_name(format!("{name}.ans"));
        // Half an answer, left by a crash, would be taken for a whole one.
        let mut save = || {
            let mut draft = tempfile::Builder::new()
                .permissions(input.metadata()?.permissions())
                .tempfile_in(input.parent().unwrap_or(input))?;
            io::copy(&mut output, &mut draft)?;
            draft.persist_noclobber(&path).map_err(io::Error::from)
        };
        save().map_err(CommandError::writing(&path))?;
        written.push((index, path));
    }
    Ok(written)
}
