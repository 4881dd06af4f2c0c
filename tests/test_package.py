"""The wheel, installed and used away from the checkout."""

import ast
import json
import re
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from rushes_services.host.folder import DataFolder
from tests.footage import BUNNY
from tests.programs import environment

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")


def installed(project, folder):
    """Build a project's wheel and install it in `folder`/env, where the dependencies are borrowed and torch is not."""
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder, project], check=True)  # by way of the sdist
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    install = [UV, "pip", "install", "--quiet", "--no-deps", "--python", folder / "env/bin/python"]
    subprocess.run([*install, *folder.glob("*.whl")], check=True)
    # A folder added this way has its own .pth files ignored, so the checkout is not borrowed.
    (site,) = folder.glob("env/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    for absent in ("timm", "torch", "transformers"):
        (site / f"{absent}.py").write_text("raise ModuleNotFoundError")


def test_the_wheel_alone_indexes_and_searches_with_no_torch(tmp_path, checkpoint):
    installed(ROOT, tmp_path)

    def rushes(*arguments):
        command = [tmp_path / "env/bin/rushes", "--data", "data", *arguments, "--json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment()))

    assert rushes("index", BUNNY)["state"] == "ready"
    assert rushes("search", "a cartoon rabbit")["path"] == str(BUNNY)


_CLIENTS_PROGRAM = """
import json, sys
from importlib.metadata import packages_distributions
from rushes import Client
with Client(sys.argv[1], token=sys.argv[2]) as rushes:
    rushes.wait(rushes.upload(sys.argv[3], profile="fast").video.id)
    path = next(iter(rushes.search("a cartoon rabbit"))).path
print(json.dumps([path, sorted({name.partition(".")[0] for name in sys.modules} & set(packages_distributions()))]))
"""


def test_the_clients_wheel_uploads_and_searches_with_little_but_grpc(tmp_path, scratch_server, owner):
    installed(ROOT / "libs", tmp_path)
    door = DataFolder(scratch_server.data).server()
    command = [tmp_path / "env/bin/python", "-c", _CLIENTS_PROGRAM, door.address, door.token, BUNNY]
    path, imported = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert path == str(BUNNY)
    others = [name for name in imported if not name.startswith("grpc")]
    assert others == ["google", "obstore", "rushes", "typing_extensions"]


def test_the_clients_distribution_has_the_version_and_the_requirements_of_the_whole():
    whole, client = (tomllib.loads((one / "pyproject.toml").read_text())["project"] for one in (ROOT, ROOT / "libs"))
    assert client["version"] == whole["version"]
    assert set(client["dependencies"]) <= set(whole["dependencies"])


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
