"""The wheel, installed and used away from the checkout."""

import ast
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


def test_no_thread_can_import_a_part_of_a_package_while_another_imports_the_whole():
    """Python locks the part first. If the package imports it too, each thread waits for the other, and both fail."""
    root = Path(__file__).parent.parent
    trees = [
        ast.parse(path.read_text())
        for folder in ("libs", "services/rushes_services")
        for path in (root / folder).rglob("*.py")
    ]
    functions = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    imports = [node for function in functions for node in ast.walk(function)]
    late = {node.module for node in imports if isinstance(node, ast.ImportFrom)}
    late |= {alias.name for node in imports if isinstance(node, ast.Import) for alias in node.names}
    parts = {name for name in late if "." in name and not name.startswith("rushes")}
    for package in {name.partition(".")[0] for name in parts}:
        script = f"import sys, {package}; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
        own_parts = {name for name in parts if name.startswith(f"{package}.")}
        assert own_parts.isdisjoint(loaded), f"Import {package} whole, and take these from it: {own_parts}"
