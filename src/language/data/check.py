"""The build step of a Python program: compiles each file and runs none."""

import sys


def main() -> int:
    for path in sys.argv[1:]:
        with open(path, "rb") as file:
            source = file.read()
        try:
            compile(source, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            import traceback

            sys.stderr.writelines(traceback.format_exception_only(type(error), error))
            return 1
    return 0


sys.exit(main())
