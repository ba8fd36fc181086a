"""Holds `fauxlet explore` to known bugs, and to the releases and operators that lack them."""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OPERATORS = {
    "janitor": "ConfigMap .* left over",
    "issuer": "end state",
    "scaler": "of the kind Pod",
    "medic": "one-pod-per-ordinal",
}
RELEASES = {
    "1.34.3": ["writes-come-to-rest: ResourceClaim", "DeletionByDeviceTaintManager"],
    "1.23.6": ["Endpoints ", "Job ", "DaemonSet "],
}
FIXED = "1.31.4"


def explore(
    fauxlet: str, args: list[str], minutes: int, wanted: list[str], out: Path
) -> bool:
    """Stops once all that is wanted is shrunk. With nothing wanted, nothing may be found."""
    command = [fauxlet, "explore", *args, "--for", f"{minutes}m", "--out", str(out)]
    print("$ fauxlet", *command[1:], flush=True)

    def shrunk() -> list[str]:
        texts = (it.read_text() for it in out.glob("*.yaml"))
        return [
            it.splitlines()[0] for it in texts if re.search("in [45] of 5 replays", it)
        ]

    def has_all() -> bool:
        return all(any(re.search(it, title) for title in shrunk()) for it in wanted)

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as search:
        while search.poll() is None and not (wanted and has_all()):
            time.sleep(1)
        search.send_signal(signal.SIGINT)
    return has_all() and search.returncode == (1 if wanted else 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fauxlet")
    names = [*OPERATORS, *RELEASES, *(f"{it}-mended" for it in OPERATORS), FIXED]
    parser.add_argument("searches", nargs="*", metavar="SEARCH", help=", ".join(names))
    parser.add_argument("--seeds", default="1,2,3")
    options = parser.parse_args()
    out, missed = Path(tempfile.mkdtemp(prefix="findings-")), []
    for name in options.searches or names:
        operator, _, case = name.partition("-")
        if operator in OPERATORS:
            args = [f"e2e/operators/{operator}.yaml", "--case", case or "buggy"]
            minutes, wanted = (10, []) if case else (5, [OPERATORS[operator]])
            began = time.monotonic()
            subprocess.run(
                [options.fauxlet, "test", *args], check=True, capture_output=True
            )
            print(f"one case of `fauxlet test` takes {time.monotonic() - began:.1f} s")
        else:
            args, minutes, wanted = ["--kubernetes", name], 15, RELEASES.get(name, [])
        seeds = options.seeds.split(",")[: None if wanted else 1]
        passes = [
            explore(
                options.fauxlet,
                [*args, "--seed", it],
                minutes,
                wanted,
                out / f"{name}-{it}",
            )
            for it in seeds
        ]
        if 2 * sum(passes) <= len(passes):
            missed.append(name)
    print("missed:", ", ".join(missed) or "none")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
