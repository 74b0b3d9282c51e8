"""pygame and pygame-ce overwrite each other, so only one can be here. This reads the source."""

import ast
from pathlib import Path

import render


def test_pictures_are_copied_in_the_ways_that_pygame_has_too():
    copies = [
        node
        for path in Path(render.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and "blit" in getattr(node.func, "attr", "")
    ]
    assert {(call.func.attr, len(call.args)) for call in copies} == {("blit", 2), ("blits", 1)}
