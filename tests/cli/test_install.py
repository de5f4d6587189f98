"""An installation as on a cluster: no root, no pkg-config file for OTF2, and few libraries."""
import os
import shutil
import subprocess

import pytest

from tool import EXAMPLE, HERE, PROJECT


def output_of(*command, status=0, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.skipif(os.environ.get("OG_TEST_SANITIZERS", "none") != "none",
                    reason="it makes a build of its own")
def test_install_without_optional_libraries():
    (HERE / "pc").mkdir()
    for name in ("igraph", "zlib", "libdw"):
        flags = [output_of("pkg-config", f"--{what}", name).strip()
                 for what in ("modversion", "cflags", "libs")]
        (HERE / "pc" / f"{name}.pc").write_text(
            "Name: {}\nDescription: -\nVersion: {}\nCflags: {}\nLibs: {}\n".format(name, *flags))
    summary = output_of("meson", "setup", "build", PROJECT, "--prefix", (HERE / "first").resolve(),
                        "--werror", "-Dtests=disabled", "-Doptimization=0", "-Ddebug=false",
                        PKG_CONFIG_LIBDIR=str((HERE / "pc").resolve()), PKG_CONFIG_PATH="")
    assert "otf2-config found: YES" in summary
    output_of("meson", "install", "-C", "build")
    shutil.rmtree("build")
    (HERE / "first").rename("moved")
    command = "moved/bin/otter-graph"

    assert "digraph" in output_of(command, EXAMPLE)
    assert "y:Geometry" in output_of(command, EXAMPLE, "-T", "graphml")
    assert "without Graphviz" in output_of(command, EXAMPLE, "-o", "out.svg", status=2)
    shutil.make_archive("packed", "zip", EXAMPLE)
    assert "without libarchive" in output_of(command, "packed.zip", status=2)

    output_of("clang", "-fopenmp", PROJECT / "tests" / "programs" / "many.c", "-o", "many")
    output_of(command, "record", "--", "./many", "7", "0")
    output_of(command, "stats", "trace", "--expect-tasks", "7")
    for file in ("man/man1/otter-graph.1", "bash-completion/completions/otter-graph",
                 "zsh/site-functions/_otter-graph", "doc/otter-graph/graph.md"):
        assert (HERE / "moved" / "share" / file).is_file()
