"""Keeps schemathesis from valid requests that one test run cannot afford."""

from typing import Any

import schemathesis

MAX_NODES = 100_000
MAX_DEVICES = 10_000


def shrink(settings: object, limit: int) -> None:
    """Lowers a `count` to 1, unless it is one that must be refused."""
    if isinstance(settings, dict):
        count = settings.get("count")
        if isinstance(count, int) and 1 < count <= limit:
            settings["count"] = 1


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
        for plugins in map(case.body.get, ["devicePlugins", "draDrivers"]):
            for plugin in plugins if isinstance(plugins, list) else []:
                shrink(plugin, MAX_DEVICES)
