"""What the server says is shown in the web app too, where nobody can type a command."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMAND = re.compile(r"`rushes |(?<![\w-])--[a-z]{2}")
# Only a terminal shows what these say.
FOR_TERMINALS = ("cli", "host", "client", "v1", "settings.py", "__main__.py")


def commands_in(node):
    """Yield each string under a node that names a command, unless it is a docstring or has a wording for the app."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or (isinstance(node, ast.Call) and any(given.arg == "in_app" for given in node.keywords)):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
        yield from [node.value] if COMMAND.search(node.value) else []
    for child in ast.iter_child_nodes(node):
        yield from commands_in(child)


def test_a_message_that_names_a_command_has_another_wording_for_the_app():
    assert list(commands_in(ast.parse('raise NotFoundError(f"No {name}. See `rushes list`.")')))
    sources = [*ROOT.glob("libs/rushes/**/*.py"), *ROOT.glob("services/rushes_services/**/*.py")]
    shown_in_app = [path for path in sources if set(FOR_TERMINALS).isdisjoint(path.relative_to(ROOT).parts)]
    assert len(shown_in_app) > 300
    assert [(path.name, text) for path in shown_in_app for text in commands_in(ast.parse(path.read_text()))] == []
