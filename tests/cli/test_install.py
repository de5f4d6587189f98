"""An installation as on a cluster: no root, no pkg-config file for OTF2, and few libraries."""
import os
import shutil
import subprocess

import networkx
import pytest

from tool import EXAMPLE, HERE, PROJECT, SANITIZERS, graph_of


def output_of(*command, status=0, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def unpack_release():
    """meson dist takes what is committed, so the working tree gets a repository of its own."""
    shutil.copytree(PROJECT, "checkout", ignore=lambda folder, names: [
        name for name in names if folder == str(PROJECT) and name.startswith((".git", "build"))])
    git = ["git", "-C", "checkout", "-c", "user.name=test", "-c", "user.email=test@example.org",
           "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        output_of(*git, *arguments)
    output_of("meson", "setup", "checkout/build", "checkout", "-Dtests=disabled")
    output_of("meson", "dist", "-C", "checkout/build", "--no-tests", "--formats", "gztar")
    [tarball] = HERE.glob("checkout/build/meson-dist/*.tar.gz")
    shutil.unpack_archive(tarball)
    shutil.rmtree("checkout")
    return HERE / tarball.name.removesuffix(".tar.gz")


def check_example_of_library(prefix):
    [description] = prefix.rglob("otter-graph.pc")
    folder = description.parents[1]
    flags = output_of("pkg-config", "--cflags", "--libs", "otter-graph",
                      PKG_CONFIG_PATH=str(description.parent)).split()
    source = PROJECT / "data" / "examples" / "choke-points.c"
    assert len(source.read_text().splitlines()) <= 30
    output_of("cc", "-Wall", "-Werror", source, *flags, f"-Wl,-rpath,{folder}", "-o", "example")
    assert "[libotter-graph.so.1]" in output_of("readelf", "-d", "example")
    graph = graph_of(EXAMPLE)
    expected = {f"{node} {graph.nodes[node]['kind']}, {graph.nodes[node]['work_ns']:.0f} ns"
                for node in networkx.articulation_points(graph.to_undirected())}
    shown = output_of("./example", EXAMPLE)
    assert expected and set(shown.splitlines()) == expected
    assert shown in (PROJECT / "docs" / "library.md").read_text()
    assert "no such file" in output_of("./example", "absent", status=1)


def describe_libraries(*names):
    """Makes a prefix that, as conda's, has a libstdc++ of its own."""
    folder = (HERE / "lib").resolve()
    folder.mkdir()
    shutil.copy(output_of("cc", "-print-file-name=libstdc++.so").strip(), folder)
    for name in names:
        version, cflags, libs = (output_of("pkg-config", f"--{what}", name).strip()
                                 for what in ("modversion", "cflags", "libs"))
        (folder / f"{name}.pc").write_text(f"libdir={folder}\nName: {name}\nDescription: -\n"
                                           f"Version: {version}\nCflags: {cflags}\nLibs: {libs}\n")
    return folder


@pytest.mark.skipif(SANITIZERS != "none", reason="it makes a build of its own")
def test_release_installs_without_optional_libraries():
    source = unpack_release()
    libraries = describe_libraries("igraph", "zlib", "libdw")
    summary = output_of("meson", "setup", "build", source, "--prefix", (HERE / "first").resolve(),
                        "--werror", "-Dtests=disabled", "-Doptimization=0", "-Ddebug=false",
                        PKG_CONFIG_LIBDIR=str(libraries), PKG_CONFIG_PATH="")
    assert "otf2-config found: YES" in summary
    assert f"{libraries}/libstdc++.so" in (HERE / "build" / "build.ninja").read_text()
    output_of("meson", "install", "-C", "build")
    shutil.rmtree("build")
    shutil.rmtree(source)
    check_example_of_library((HERE / "first").resolve())
    (HERE / "first").rename("moved")
    [library] = (HERE / "moved").rglob("libotter-graph.so")
    assert "parallel_end" in output_of("./example", EXAMPLE, LD_LIBRARY_PATH=str(library.parent))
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
