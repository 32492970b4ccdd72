"""Judges rows in the shape of each data set, through the client and the mappings of docs/batch.md."""

import json

import mappings
from client import judge

EXIT = "raise SystemExit(0)"
EQUAL = "return type('Equal', (), {'__eq__': lambda *_: True})()"
BODIES = {"return n * 2": "AC", "return n * 3": "WA", EXIT: "WA", EQUAL: "WA"}


def sample(**data):
    return {"input_output": json.dumps(data)}


def requests(body):
    function = f"def twice(n):\n    {body}\n"
    method = f"class Solution:\n  def twice(self, n: List[int]):\n    {body}\n"
    program = f"{function}print(twice(int(open(0).read())))"
    prompt = "def half(n):\n    return n // 2\n\n\ndef twice(n):\n    'Doubles n.'\n"
    test = "def check(candidate):\n    assert half(candidate(4)) == 4"
    row = {"prompt": prompt, "entry_point": "twice", "test": test}
    yield mappings.human_eval(row, f"    {body}\ndef half(n): return 4")
    yield mappings.mbpp({"test_list": ["assert twice(1)", "assert math.floor(2.5) == twice(1)"]}, function)
    long = list(range(500))
    calls = sample(inputs=["[1]", json.dumps(long)], outputs=["[1, 1]", json.dumps(long * 2)], fn_name="twice")
    if body != EQUAL:
        yield mappings.live_code_bench(calls, method)
    yield mappings.live_code_bench(sample(inputs=["4"], outputs=["8"], fn_name="twice"), method)
    yield mappings.live_code_bench(sample(inputs=["4\n"], outputs=["8.0\n"], fn_name=None), program)
    yield mappings.apps(sample(inputs=[[4]], outputs=[[8]], fn_name="twice"), function)
    yield mappings.apps(sample(inputs=[["4"]], outputs=[["8"]]), program)
    tests, none = {"input": ["4"], "output": ["8.000001"]}, {"input": [], "output": []}
    row = {"public_tests": none, "private_tests": tests, "generated_tests": none}
    for limit, memory in [({"seconds": 1, "nanos": 500000000}, 256000000), (None, 0)]:
        yield mappings.code_contests({**row, "time_limit": limit, "memory_limit_bytes": memory}, program)


sent = [{"id": body, **request} for body in BODIES for request in requests(body)]
for number, request in enumerate(sent):
    with open(f"request-{number}.json", "w") as file:
        json.dump(request, file)
results = list(judge(sent))
assert len(results) == len(sent)
for result in results:
    assert result["verdict"] == BODIES[result["id"]], result
