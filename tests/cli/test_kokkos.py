"""Regions have the labels that Kokkos gives its tool."""
import os

import pytest

from recording import PROGRAMS, build, stats_of, with_both_compilers
from tool import run

SOURCE = PROGRAMS / "kokkos_host.c"


@with_both_compilers
def test_each_label_has_a_row_and_can_be_named(compiler):
    labels = ["axpy", "dot", "axpy", "Z4mainEUliE_", "x" * 999]
    run("record", build(SOURCE, compiler, ["-g", "-O0"]), *labels)
    rows = {row["label"]: row for row in stats_of()["regions"]}
    assert {label: row["runs"] for label, row in rows.items()} == {
        "step/axpy": 2, "step/dot": 1, "step": 1, "x" * 254: 1}
    assert rows["step/dot"]["name"].endswith("kokkos_host.c:17 in step/dot")

    def halved(name):
        return {row["label"] for row in stats_of("trace", "--what-if", f"{name}=2")["regions"]
                if row["work_ns"] < 0.6 * rows[row["label"]]["work_ns"]}

    assert halved("axpy") == {"step/axpy"}
    assert halved("step") == {"step/axpy", "step/dot", "step"}


@pytest.mark.parametrize("variable, seen", [("KOKKOS_TOOLS_LIBS", "./own.so"),
                                            ("KOKKOS_PROFILE_LIBRARY", "none")])
def test_the_users_tool_stays(variable, seen):
    done = run("record", build(SOURCE, "gcc"), "axpy", env={**os.environ, variable: "./own.so"})
    assert done.stdout == f"{seen}\n"
    assert not any("label" in row for row in stats_of()["regions"])


@pytest.mark.parametrize("flags, has_callbacks, is_tool", [
    ([], True, False), (["-s"], False, False),
    (["-s", "-rdynamic"], True, False), (["-s", "-rdynamic"], False, True)])
def test_the_programs_own_callbacks_stay(flags, has_callbacks, is_tool):
    env = {**os.environ, **({"HAS_OWN_CALLBACKS": "1"} if has_callbacks else {})}
    done = run("record", build(SOURCE, "gcc", flags), "axpy", env=env)
    assert (done.stdout != "none\n") == is_tool
