"""Holds the JSON Schemas to real files, with a validator as an editor has one."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema_rs
import yaml

ROOT = Path(__file__).resolve().parent.parent
FLEET_KEYS = {"pools", "adopt", "behaviors", "controlPlane"}

# What fauxlet accepts, though a value has another type than its field.
LOOSE = [
    'pools: [{name: a, count: "3", labels: {a: 1.30, b: no}, kubelet: {version: 1.30}}]',
    '{x-a: 1, $schema: a, pools: [{name: a, timing: {boot: 0}, internalIP: "yes", images: null}]}',
    '{fleet: {pools: "${pools}"}, steps: [{sleep: "${n}s"}, {fault: {kind: "${kind}", count: "${n}"}}]}',
    "{fleet: {}, steps: [{fault: {kind: condition, pool: a, type: Ready, status: False}}]}",
]

MISTAKES = [
    "pools: [{count: 3}]",
    "pools: [{name: a, Count: 3}]",
    "pools: [{name: a, count: many}]",
    'pools: [{name: a, count: "${n}"}]',
    "pools: [{name: a, capacity: {memory: 16GB}}]",
    "pools: [{name: a, timing: {boot: 30}}]",
    "behaviors: [{failProbes: ready}]",
    "{fleet: {}, steps: [{wiat: {}}]}",
    "{fleet: {}, steps: [{wait: {get: pods, withn: 3s}}]}",
    "{fleet: {}, steps: [{fault: {kind: rebot}}]}",
    "{fleet: {}, steps: [{fault: {kind: reboot, rpc: Allocate}}]}",
    "{fleet: {}, steps: [{fault: {kind: api-delay, pool: a}}]}",
]


def kind_of(document: Any) -> str | None:
    keys = set(document) if isinstance(document, dict) else set()
    if {"fleet", "steps"} <= keys:
        return "scenario"
    return "fleet" if keys & FLEET_KEYS else None


def examples() -> Iterator[tuple[str, str]]:
    """Each text that is to be valid, after where it is from."""
    for pattern in [
        "scenarios/**/*.yaml",
        "e2e/scenarios/*.yaml",
        "formats/src/tests/*.yaml",
    ]:
        for path in ROOT.glob(pattern):
            yield str(path.relative_to(ROOT)), path.read_text()
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for block in re.findall(r"```yaml\n(.*?)```", path.read_text(), re.DOTALL):
            yield str(path.relative_to(ROOT)), block
    yield from ((text, text) for text in LOOSE)


def problems() -> Iterator[str]:
    validators = {
        kind: jsonschema_rs.validator_for((ROOT / f"schemas/{kind}.json").read_text())
        for kind in ["fleet", "scenario"]
    }
    count = 0
    for source, text in examples():
        for document in yaml.safe_load_all(text):
            if kind := kind_of(document):
                count += 1
                for error in validators[kind].iter_errors(document):
                    yield f"{source}: {error.instance_path}: {error.message}"
    if count < 30:
        yield f"only {count} examples were found"
    for text in MISTAKES:
        document = yaml.safe_load(text)
        if validators[kind_of(document) or ""].is_valid(document):
            yield f"a schema allows {text}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
