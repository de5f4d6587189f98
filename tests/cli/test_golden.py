"""Every format and view of the traces at hand stays as tests/golden has it.

Short texts stand there in full, and the rest as digests. OG_UPDATE_GOLDEN=1 writes them anew;
outputs.py shows what lies behind a changed digest.
"""
import hashlib
import os

import pytest
from outputs import COMMANDS, outcome
from tool import COMMAND, EXAMPLE, IS_SANITIZED, PROJECT, TRACES

IN_FULL = ["validate -v", "stats"]
# Each trace takes dozens of runs, and a sanitized command is slow to start.
PINNED = [EXAMPLE, *sorted(TRACES.iterdir())][::3 if IS_SANITIZED else 1]


def transcript(trace):
    lines, last_messages = [], None
    for command in COMMANDS:
        messages, output = outcome(COMMAND, trace, command)
        digest = hashlib.sha256("\n".join(output).encode()).hexdigest()[:16]
        lines.append(f"$ {command}")
        if messages != last_messages:
            lines += [f"! {message}" for message in messages]
        lines += output if command in IN_FULL else [f"{len(output)} lines, {digest}"]
        last_messages = messages
    return lines


@pytest.mark.parametrize("trace", PINNED, ids=lambda path: path.name)
def test_outputs_are_the_golden_ones(trace):
    golden = PROJECT / "tests" / "golden" / f"{trace.name}.txt"
    found = transcript(trace)
    if os.environ.get("OG_UPDATE_GOLDEN"):
        golden.write_text("\n".join(found) + "\n", encoding="utf-8")
    assert found == golden.read_text(encoding="utf-8").splitlines()
