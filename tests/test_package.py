"""The wheel, installed and used away from the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.footage import BUNNY
from tests.programs import environment

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")


def test_the_wheel_alone_indexes_and_searches(tmp_path, checkpoint):
    subprocess.run([UV, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)  # by way of the sdist
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    install = [UV, "pip", "install", "--quiet", "--no-deps", "--python", tmp_path / "env/bin/python"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    # The dependencies are borrowed. A folder added this way has its own .pth files ignored, so the checkout is not.
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def rushes(*arguments):
        command = [tmp_path / "env/bin/rushes", "--data", "data", *arguments, "--json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment()))

    assert rushes("index", BUNNY)["state"] == "ready"
    assert rushes("search", "a cartoon rabbit")["path"] == str(BUNNY)


def test_the_requirements_pin_everything_name_no_address_and_bring_one_opencv():
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line)] == []
    assert [line.partition("==")[0] for line in lines if "opencv" in line] == ["opencv-python-headless"]
