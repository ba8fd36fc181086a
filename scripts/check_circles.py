"""Refuses a circle of imports among the files of a crate. A parent and its children may know each other."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from check_layers import ROOT, code_of

Name = tuple[str, ...]


def leaves(tree: str) -> list[str]:
    """The paths of a `use`, with its braces multiplied out."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = (group[1] + path for path in leaves(group[2]))
        tree = tree[: group.start()] + ",".join(paths) + tree[group.end() :]
    return [path.split()[0] for path in tree.split(",") if path.strip()]


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Name, str] = {}
        for path in source.rglob("*.rs"):
            parts = path.relative_to(source).with_suffix("").parts
            if not {"tests", "bin"} & set(parts):
                module = tuple(part for part in parts if part not in {"mod", "lib"})
                self.code[module] = code_of(path)
        self.paths = {module: list(self.paths_in(module)) for module in self.code}

    def paths_in(self, module: Name) -> Iterator[Name]:
        """The paths into this crate that a module names, each from the crate's root."""
        code = self.code[module]
        used = leaves(",".join(re.findall(r"\buse ([^;]+);", code)))
        for path in used + re.findall(r"\b(?:crate|super)(?:::\w+)+", code):
            words = path.split("::")
            if words[0] == "crate":
                yield tuple(words[1:])
            elif words[0] in {"self", "super"} or (*module, words[0]) in self.code:
                base = module[: len(module) - words.count("super")]
                yield (*base, *(w for w in words if w not in {"self", "super"}))

    def home_of(self, path: Name) -> Name:
        """The module that defines what a path names, through re-exports."""
        depth = max(n for n in range(len(path) + 1) if path[:n] in self.code)
        module = path[:depth]
        for name in path[depth : depth + 1]:
            for used in self.paths[module]:
                if used[-1:] == (name,) and used[:-1] != module:
                    return self.home_of(used)
                item = rf"pub (?:struct|enum|fn|const|type|trait|static) {name}\b"
                if used[-1:] == ("*",) and re.search(
                    item, self.code.get(used[:-1], "")
                ):
                    return used[:-1]
        return module

    def imports_of(self, module: Name) -> set[Name]:
        homes = {self.home_of(path) for path in self.paths[module]}
        return {it for it in homes if it[: len(module)] != module[: len(it)]}


def circles() -> Iterator[str]:
    for root in [ROOT / "src/lib.rs", *sorted(ROOT.glob("*/src/lib.rs"))]:
        crate = Crate(root.parent)
        graph = {module: crate.imports_of(module) for module in crate.code}
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = " <- ".join("::".join(module) for module in error.args[1])
            yield f"{root.parent.relative_to(ROOT)}: a circle of imports: {circle}"


if __name__ == "__main__":
    sys.exit("\n".join(circles()) or None)
