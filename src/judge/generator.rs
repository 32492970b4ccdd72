//! Makes tests with a problem's own generator and trusted solution.

use std::time::Duration;

use super::error::{PrepareError, RunError};
use super::session::Session;
use super::tool::Tool;
use crate::archive::text;
use crate::check::program::input_is_valid;
use crate::jugs::Random;
use crate::model::{Cause, Data, Ruling, Source};
use crate::problem::{Group, Problem, Test, Validator};

/// The problem's programs, built. Any failure of theirs is `JE`.
pub struct Generator<'a> {
    problem: &'a Problem,
    generator: Tool,
    solution: Option<Tool>,
    validators: Vec<(Tool, &'a Validator)>,
}

/// Whether the problem's checker needs an answer beside each input.
fn needs_solution(problem: &Problem) -> bool {
    problem.interactor.is_none() && problem.needs_answers()
}

impl<'a> Generator<'a> {
    /// The problem's generator, if it also has all else that making a test takes.
    pub fn source(problem: &Problem) -> Result<&Source, PrepareError> {
        match &problem.generator {
            None => Err(PrepareError::NoGenerator(problem.name.clone())),
            Some(_) if problem.solution.is_none() && needs_solution(problem) => {
                Err(PrepareError::NoSolution(problem.name.clone()))
            }
            Some(generator) => Ok(generator),
        }
    }

    pub fn new(session: &Session<'a>, generator: &Source) -> Result<Self, Ruling> {
        let problem = session.problem();
        let solution = problem
            .solution
            .as_ref()
            .filter(|_| needs_solution(problem));
        // It is no program without the driver or the prelude that submissions get.
        let build_solution = |source: &Source| match session.context.plan(source) {
            Ok(plan) if plan.has_driver => {
                Tool::new(&session.context, &source.name, session.build(source))
            }
            _ => session.tool(source),
        };
        let validators = problem.input_validators.iter();
        Ok(Self {
            problem,
            generator: session.tool(generator)?,
            solution: solution.map(build_solution).transpose()?,
            validators: validators
                .map(|validator| Ok((session.tool(&validator.source)?, validator)))
                .collect::<Result<_, Ruling>>()?,
        })
    }

    /// The test numbered `index` of those that `seed` stands for, made for `group`.
    pub fn test(&mut self, group: &Group, seed: u64, index: u64) -> Result<Test, Ruling> {
        let (test, title) = self.input(group, seed, index)?;
        if let Some(objection) = self.objection(&test)? {
            let message = format!("{title} printed an input that is not legal: {objection}");
            return Err(Ruling::failed(Cause::Problem, message));
        }
        self.answered(test)
    }

    /// The same before it is validated and answered, with the words for the run that made it.
    pub(crate) fn input(
        &mut self,
        group: &Group,
        seed: u64,
        index: u64,
    ) -> Result<(Test, String), Ruling> {
        // 31 bits, since generators read it with `atoi`.
        let number = Random::new(seed, index).next() >> 33;
        let args = [&[number.to_string()], &group.generator_args[..]].concat();
        let title = format!("The generator, given `{}`,", args.join(" "));
        let input = self.generator.output(&title, &args, &"".into())?;
        let mut test = Test::new("search", input);
        if let Some(model) = group.tests().next().map(|index| &self.problem.tests[index]) {
            test.handle_like(model);
        }
        Ok((test, title))
    }

    /// The CPU time that the problem's programs have taken so far.
    pub fn cpu(&self) -> Duration {
        let validators = self.validators.iter().map(|it| &it.0);
        let tools = validators.chain(&self.solution).chain([&self.generator]);
        tools.map(|it| it.cpu).sum()
    }

    /// Why the input of `test` is not legal, if it is not.
    pub fn objection(&mut self, test: &Test) -> Result<Option<String>, Ruling> {
        if let Some(rules) = self.problem.jug_rules()
            && let Err(error) = rules.parse(&test.input.read().map_err(RunError::from)?)
        {
            return Ok(Some(error.to_string()));
        }
        for (tool, validator) in &mut self.validators {
            let name = &validator.source.name;
            let run = tool.run(test.arguments_for(validator), &test.input)?;
            if !input_is_valid(validator.protocol, run.exit) {
                return Ok(Some(format!("{name} refuses it. {}", run.stderr.trim())));
            }
        }
        Ok(None)
    }

    /// `test` with the trusted solution's answer to its input.
    pub fn answered(&mut self, mut test: Test) -> Result<Test, Ruling> {
        let solve = |tool: &mut Tool| tool.output("The trusted solution", test.args(), &test.input);
        test.answer = self
            .solution
            .as_mut()
            .map(solve)
            .transpose()?
            .map(Data::from);
        if let (true, Some(answer)) = (self.problem.has_patterns(), &mut test.answer) {
            let printed = text::decode_lines(&answer.read().map_err(RunError::from)?);
            *answer = regex::escape(printed.trim()).as_str().into();
        }
        Ok(test)
    }
}
