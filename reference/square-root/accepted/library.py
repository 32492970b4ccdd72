import math
import sys

for word in sys.stdin.read().split()[1:]:
    print(math.sqrt(float(word)))
