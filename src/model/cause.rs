//! The fixed vocabulary of failures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Verdict;

macro_rules! causes {
    ($($name:ident: $verdict:ident, $summary:literal;)*) => {
        /// A kind of failure. Its wording is fixed, so it can be shown for a hidden test.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Cause {
            $(#[doc = $summary] $name,)*
        }

        impl Cause {
            /// The verdict that this failure earns.
            pub fn verdict(self) -> Verdict {
                match self { $(Self::$name => Verdict::$verdict,)* }
            }

            /// One sentence that names the failure.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$name => $summary,)* }
            }
        }
    };
}

causes! {
    NoOutput: WrongAnswer, "The program printed nothing.";
    MissingOutput: WrongAnswer, "The output ends too early.";
    ExtraOutput: WrongAnswer, "The output goes on after the answer.";
    Mismatch: WrongAnswer, "The output differs from the answer.";
    Prompt: WrongAnswer, "The output has other text, such as a prompt, before the answer.";
    Rejected: WrongAnswer, "The checker rejected the output.";
    Assertion: WrongAnswer, "An assertion of the test failed.";
    UnknownStep: WrongAnswer, "A line of the output is not a step.";
    WrongCount: WrongAnswer, "The number of steps printed is wrong.";
    MissedTarget: WrongAnswer, "The steps do not reach the target.";
    NotShortest: WrongAnswer, "The steps reach the target, but fewer are enough.";
    FalseImpossible: WrongAnswer, "The program says that a solvable case is impossible.";
    SolvedImpossible: WrongAnswer, "The program answers a case that is impossible.";
    Presentation: PresentationError, "The answer is not written in the required form.";
    CpuTime: TimeLimit, "The program used more CPU time than the limit.";
    Waiting: TimeLimit, "The program was asleep or waiting when its time ran out.";
    Memory: MemoryLimit, "The program needed more memory than the limit.";
    Output: OutputLimit, "The program wrote more than the limit.";
    Signal: RuntimeError, "The program crashed.";
    Exception: RuntimeError, "The program stopped with an uncaught exception.";
    ExitCode: RuntimeError, "The program exited with the wrong code.";
    Threads: RuntimeError, "The program started too many threads.";
    Processes: RuntimeError, "The program had too many processes at once.";
    Compile: CompileError, "The program did not compile.";
    Unidentified: Ungraded, "No program that can be judged was found.";
    Toolchain: JudgeError, "The language is not installed or does not work on this host.";
    Problem: JudgeError, "The problem's tests or checker are broken.";
    Host: JudgeError, "The judge or its host failed.";
    Request: JudgeError, "A request to `batch` cannot be understood, or names something that cannot be used.";
}
