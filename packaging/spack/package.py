"""A recipe for Spack. It has not been tried. Build it in a checkout with spack dev-build."""
from spack_repo.builtin.build_systems.meson import MesonPackage

from spack.package import depends_on, license, variant, version


class OtterGraph(MesonPackage):
    """Validates OTF2 traces, and draws and analyses their task graphs."""

    license("MIT")

    version("1.0.0")

    variant("graphviz", default=True, description="Write SVG, PNG, PDF and HTML")
    variant("libarchive", default=True, description="Read tar and zip files")
    variant("sqlite", default=True, description="Write SQLite databases")
    variant("explore", default=True, when="+graphviz", description="Build otter-graph explore")
    variant("recorder", default=True, description="Build the recorder of otter-graph record")
    variant("mpi", default=False, description="Build otter-graph-mpi")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for libstdc++, which demangles names
    depends_on("meson@0.63:", type="build")
    depends_on("otf2@3:")
    depends_on("igraph@0.10: +shared")
    depends_on("zlib-api")
    depends_on("graphviz+expat+pangocairo", when="+graphviz")
    depends_on("libarchive", when="+libarchive")
    depends_on("sqlite@3.38:", when="+sqlite")
    depends_on("libmicrohttpd", when="+explore")
    depends_on("elfutils", when="+recorder")
    depends_on("llvm-openmp", when="+recorder")
    depends_on("mpi", when="+mpi")

    def meson_args(self) -> list[str]:
        arguments = ["-Dtests=disabled"] + [
            f"-D{name}={'enabled' if self.spec.satisfies('+' + name) else 'disabled'}"
            for name in ("graphviz", "libarchive", "sqlite", "explore", "recorder", "mpi")]
        if self.spec.satisfies("+mpi"):
            arguments.append(f"-Dmpicc={self.spec['mpi'].mpicc}")
        return arguments
