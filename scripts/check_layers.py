"""Checks what Cargo does not: the modules in src/ import one way, and every dependency is used."""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A module may import only from earlier lines.
LAYERS = [
    {"chaos", "client_config", "durable", "http_client", "memory"},
    {"process", "temporary", "history"},
    {"gate"},
    {"cluster", "control_plane"},
    {"host", "report"},
    {"kubelet_api"},
    {"fleet"},
    {"http"},
    {"scenario"},
    {"testing", "explore"},
    {"cli"},
]


def code_of(path: Path) -> str:
    """A file less its comments, strings and tests, with its lines in place."""
    text = re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", path.read_text())[0]
    noise = r"""'\\?"'|r#".*?"#|"(?:\\.|[^"\\])*"|//[^\n]*"""
    return re.sub(
        noise, lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL
    )


def imports(code: str, depth: int) -> Iterator[tuple[int, str]]:
    """The names after each path to the crate's root, from a module that is `depth` below it."""
    root = rf"(?<!::)\b(?:crate::|(?:super::){{{depth}}})"
    for found in re.finditer(root + r"(\w+|\{[^;]*\})", code):
        inner = re.sub(r"::\{[^}]*\}|::\w+", "", found[1])
        for name in re.findall(r"\w+", inner):
            yield found.start(), name


def source_problems(path: Path) -> Iterator[str]:
    parts = path.relative_to(ROOT / "src").with_suffix("").parts
    module = parts[0]
    if module in {"lib", "main"} or {"tests", "testing"} & set(parts[1:]):
        return
    rank = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    if module not in rank:
        yield f"{path.relative_to(ROOT)}: give {module} a place in LAYERS"
        return
    allowed = {name for name in rank if rank[name] < rank[module]}
    code = code_of(path)
    for at, name in imports(code, len(parts) - (parts[-1] == "mod")):
        if name in rank and name != module and name not in allowed:
            line = code.count("\n", 0, at) + 1
            yield f"{path.relative_to(ROOT)}:{line}: {module} must not import {name}"


def unused_dependencies() -> Iterator[str]:
    workspace = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]
    declared = set()
    for member in [".", *workspace["members"]]:
        folder = ROOT / member
        manifest = tomllib.loads((folder / "Cargo.toml").read_text())
        files = [
            *folder.glob("*.rs"),
            *folder.glob("src/**/*.rs"),
            *folder.glob("tests/**/*.rs"),
        ]
        if member == "fuzz":
            files += ROOT.glob("proto/src/transport/authority/*.rs")
        used = set(re.findall(r"(\w+)::", "".join(file.read_text() for file in files)))
        for table in ["dependencies", "dev-dependencies", "build-dependencies"]:
            for name in manifest.get(table, {}):
                declared.add(name)
                if name.replace("-", "_") not in used:
                    yield f"{member}/Cargo.toml: {name} is not used"
    for name in sorted(workspace["dependencies"].keys() - declared):
        yield f"Cargo.toml: no package uses {name}"


if __name__ == "__main__":
    problems = [
        line
        for path in sorted(ROOT.glob("src/**/*.rs"))
        for line in source_problems(path)
    ]
    sys.exit("\n".join([*problems, *unused_dependencies()]) or None)
