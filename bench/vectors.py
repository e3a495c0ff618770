#!/usr/bin/env python3
"""Time `tosacheck gen quick` beside Arm's generator plus model, each on one thread.

Run it with the Python that has tosa-tools (`make bench` does).
"""

import argparse
import statistics
import sys
import sysconfig
import tempfile
from pathlib import Path

from processes import cost_of
from reference import report

ROUNDS = 3
TARGET = 50.0

PACKAGES = Path(sysconfig.get_path("purelib"))
# Small tensors, and no operator whose list of cases takes Arm's generator minutes to make.
OPERATORS = "add|argmax|cast|clamp|concat|exp|matmul|mul|reduce_sum|table|transpose"
GENERATOR = [
    str(Path(sysconfig.get_path("scripts")) / "tosa_verif_build_tests"),
    f"--generate-lib-path={PACKAGES}/tosa_reference_model/libtosa_reference_generate_lib.so",
    f"--filter=^({OPERATORS})$",
    "--tosa-version=1.0.2",
    "--tensor-dim-range=1,8",
    "--no-special-tests",
    "--seed=1",
]


def our_rate(program: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        seconds = cost_of(program, "gen", "quick", "--jobs=1", f"--output-dir={folder}").cpu_seconds
        return len(list(Path(folder).rglob("desc.json"))) / seconds


def arm_rate() -> float:
    with tempfile.TemporaryDirectory() as folder:
        seconds = cost_of(*GENERATOR, "-o", folder).cpu_seconds
        cases = list(Path(folder).rglob("desc.json"))
        for case in cases:
            seconds += cost_of(
                f"{PACKAGES}/bin/tosa_reference_model", f"--test_desc={case}"
            ).cpu_seconds
        return len(cases) / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="tosacheck")
    options = parser.parse_args()

    ours, theirs = statistics.median(our_rate(options.program) for _ in range(ROUNDS)), arm_rate()
    print(f"Cases written a second: {ours:.0f} by gen, {theirs:.1f} by Arm's generator and model")
    return 0 if report("gen beside Arm", [ours / theirs], TARGET) else 1


if __name__ == "__main__":
    sys.exit(main())
