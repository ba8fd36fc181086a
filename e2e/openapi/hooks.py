"""Keeps schemathesis from valid requests that are too big, or that repeat a name."""

from typing import Any

import schemathesis

MAX_NODES = 100_000
MAX_DEVICES = 10_000
PLUGIN_NAMES = [
    ("devicePlugins", "resource", "example.com/device-{}"),
    ("draDrivers", "name", "driver-{}.example.com"),
]


def shrink(settings: object, limit: int) -> None:
    """Lowers a `count` to 1, unless it is one that must be refused."""
    if isinstance(settings, dict):
        count = settings.get("count")
        if isinstance(count, int) and 1 < count <= limit:
            settings["count"] = 1


def name_apart(plugins: list[Any], key: str, pattern: str) -> None:
    """Renames each plugin that has an earlier one's name, which no schema can forbid."""
    names: list[object] = []
    for index, plugin in enumerate(plugins):
        if isinstance(plugin, dict):
            if plugin.get(key) in names:
                plugins[index] = {**plugin, key: pattern.format(index)}
            names.append(plugin.get(key))


@schemathesis.hook
def before_call(
    _context: schemathesis.HookContext,
    case: schemathesis.Case[Any],
    _kwargs: dict[str, object],
) -> None:
    """Turns an endless stream into a page, and a huge pool into a small one."""
    if isinstance(case.query, dict) and case.query.get("follow") in (True, "true", ""):
        case.query["follow"] = "false"
    if case.path.startswith("/v1/pools") and isinstance(case.body, dict):
        shrink(case.body, MAX_NODES)
        for field, key, pattern in PLUGIN_NAMES:
            plugins = case.body.get(field)
            if isinstance(plugins, list):
                for plugin in plugins:
                    shrink(plugin, MAX_DEVICES)
                name_apart(plugins, key, pattern)
