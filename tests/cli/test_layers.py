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


@pytest.mark.parametrize("folder, header, is_allowed", [
    ("import", '"otf2/event.h"', True), ("import", "<otf2/otf2.h>", True),
    ("import/records", '"otf2/event.h"', False), ("import/records", '"import/producer.h"', False),
    ("import/records", "<otf2/otf2.h>", False), ("base", "<otf2/otf2.h>", False),
    ("model", '"import/records/sink.h"', True), ("model", '"import/producer.h"', False),
    ("model", '"otf2/event.h"', False), ("model", "<otf2/OTF2_Events.h>", False),
    ("graph", '"otf2/source.h"', False), ("graph", '"input/sources.h"', False),
    ("app", '"otf2/source.h"', True), ("app", '"import/import.h"', True),
    ("cli", '"otf2/anchor.h"', False), ("api", "<otf2/otf2.h>", False)])
def test_only_the_import_layer_knows_otf2(folder, header, is_allowed):
    pathlib.Path(folder).mkdir(parents=True)
    pathlib.Path(folder, "a.c").write_text(f"#include {header}\n")
    done = subprocess.run([PROJECT / "scripts" / "check-layers", "."], capture_output=True,
                          text=True)
    assert done.returncode == (0 if is_allowed else 1)
    assert (f"may not include {header[1:-1]}" in done.stdout) != is_allowed
