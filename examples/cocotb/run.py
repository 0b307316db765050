"""Runs test_switch.py under Icarus, on a chip generated from chip.toml."""

import argparse
import sys
from pathlib import Path
from xml.etree import ElementTree

from cocotb_tools.runner import get_runner


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verilog_dir", type=Path, help="from `flitforge generate`")
    parser.add_argument("build_dir", type=Path, help="for the build and results.xml")
    args = parser.parse_args()

    file_list = args.verilog_dir / "files.f"
    if not file_list.is_file():
        parser.error(f"{file_list} is missing: run `flitforge generate` first")
    chip = [args.verilog_dir / name for name in file_list.read_text().split()]

    runner = get_runner("icarus")
    runner.build(
        sources=[*chip, Path(__file__).with_name("bench.sv")],
        hdl_toplevel="bench",
        build_dir=args.build_dir,
        # The generated files set no time scale.
        timescale=("1ns", "1ps"),
        # Dates alone would miss a change to another, older folder of Verilog.
        always=True,
    )
    results = runner.test(
        test_module="test_switch",
        hdl_toplevel="bench",
        seed=1,
        extra_env={
            "PYTHONDONTWRITEBYTECODE": "1",
            # cocotbext-axi still makes calls that cocotb 2 deprecates.
            "PYTHONWARNINGS": "ignore::DeprecationWarning",
        },
    )

    # The runner returns normally when tests fail, and when none ran.
    if not results.is_file():
        print("the simulation left no results", file=sys.stderr)
        return 1
    cases = ElementTree.parse(results).findall(".//testcase")
    ran = [case for case in cases if case.find("skipped") is None]
    passed = [c for c in ran if c.find("failure") is None and c.find("error") is None]
    print(f"{len(passed)} of {len(ran)} tests passed")
    return 0 if ran and passed == ran else 1


if __name__ == "__main__":
    sys.exit(main())
