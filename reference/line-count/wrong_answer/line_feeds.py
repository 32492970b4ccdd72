import sys

# Counts line feeds, and so misses a last line that has none.
print(sum(open(name).read().count("\n") for name in sys.argv[1:]))
