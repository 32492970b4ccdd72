"""Runs one test of a unittest or pytest file that lies in the working folder.

The result is `passed`, or `failed` and the assertion's message. Any other exception is raised.
"""

import io
import os
import sys
import unittest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOT_RUN = "The test was skipped, or did not run."


def run(test: str, uses_pytest: bool) -> str:
    """`test` is named as pytest does it: `file.py::Class::method`."""
    # The teacher's file comes before a student's of the same name.
    folder = os.getcwd()
    sys.path.insert(0, folder)
    # A file that runs all its tests on import would otherwise exit there.
    vars(unittest)["main"] = lambda *args, **kwargs: None
    error = with_pytest(test) if uses_pytest else with_unittest(test)
    if error is None:
        return "passed"
    if (
        isinstance(error, (AssertionError, SystemExit))
        or type(error).__name__ == "Failed"
    ):
        is_exit = isinstance(error, SystemExit)
        return "failed\n" + (
            "The program exited during the test." if is_exit else str(error)
        )
    # The framework's frames stand between the launcher's and the test's.
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_code.co_filename.startswith(folder):
        trace = trace.tb_next
    raise error.with_traceback(trace or error.__traceback__)


def with_unittest(test: str) -> "BaseException | None":
    errors: list[BaseException] = []

    class Result(unittest.TestResult):
        def addError(self, test: object, err: "Any") -> None:
            errors.append(err[1])

        addFailure = addError

        def addSubTest(self, test: object, part: object, failure: "Any") -> None:
            if failure:
                self.addError(test, failure)

    file, name, method = test.strip().split("::")
    case = getattr(__import__(file[: -len(".py")]), name)(method)
    result = unittest.TestSuite([case]).run(Result())
    if result.testsRun != 1 or result.skipped or not result.wasSuccessful():
        errors.append(AssertionError(NOT_RUN))
    return next(iter(errors), None)


def with_pytest(test: str) -> "BaseException | None":
    errors: list[BaseException] = []
    passes = []
    stdout = sys.stdout

    class Plugin:
        def pytest_sessionstart(self) -> None:
            sys.stdout = stdout

        def pytest_exception_interact(self, call: "Any") -> None:
            error = call.excinfo.value
            errors.append(call.when == "collect" and error.__cause__ or error)

        def pytest_runtest_logreport(self, report: "Any") -> None:
            if report.when == "call" and (report.passed or hasattr(report, "wasxfail")):
                passes.append(report)

    # pytest keeps this stream for its own report, which nobody needs.
    sys.stdout = io.StringIO()
    # No file of the submission's may configure it.
    options = (
        f"-c {os.devnull} --rootdir=. --confcutdir=. -p no:cacheprovider -x -s --tb=no"
    )
    code = __import__("pytest").main([*options.split(), test.strip()], [Plugin()])
    if code != 0 or not passes:
        errors.append(AssertionError(NOT_RUN))
    return next(iter(errors), None)
