"""The check of the layers finds an include that leads the wrong way."""
import pathlib
import subprocess

import pytest

from tool import PROJECT


@pytest.mark.parametrize("folder, header, is_allowed", [
    ("view", "graph/edges.h", True), ("graph", "graph/edges.h", True),
    ("graph", "view/view.h", False), ("base", "memory.h", False), ("new", "base/text.h", False),
    ("record", "journal/record_format.h", True), ("record", "base/text.h", False),
    ("cli", "record/recorder.h", False)])
def test_a_folder_includes_only_those_before_it(folder, header, is_allowed):
    pathlib.Path(folder).mkdir()
    pathlib.Path(folder, "a.c").write_text(f'#include <stdio.h>\n#include "{header}"\n')
    done = subprocess.run([PROJECT / "scripts" / "check-layers", "."], capture_output=True,
                          text=True)
    complaint = f"{folder}/a.c:2: {folder}/ may not include {header}\n"
    assert (done.returncode, done.stdout) == ((0, "") if is_allowed else (1, complaint))
