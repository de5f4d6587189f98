"""The script that the build embeds in each report."""
import subprocess

from tool import HERE, PROJECT


def test_the_committed_bundle_is_made_from_the_modules():
    subprocess.run([PROJECT / "scripts" / "bundle-report", "fresh.js"], check=True)
    is_fresh = (HERE / "fresh.js").read_bytes() == (
        PROJECT / "data" / "report" / "bundle" / "report.js").read_bytes()
    assert is_fresh, "run scripts/bundle-report, with the esbuild of Debian 12"
