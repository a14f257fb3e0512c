"""Says where the wheel keeps its C++ library."""

import argparse
from pathlib import Path

from ridgepursuit import CPU_LEVEL, __version__

parser = argparse.ArgumentParser(prog="python -m ridgepursuit", description=__doc__)
choice = parser.add_mutually_exclusive_group(required=True)
for flag, answer, meaning in [
    ("--cmake-dir", Path(__file__).parent / "lib" / "cmake" / "ridgepursuit", "the value for ridgepursuit_DIR"),
    ("--cpu-level", CPU_LEVEL, "the build of the core that runs here"),
    ("--version", __version__, "the release"),
]:
    choice.add_argument(flag, dest="answer", action="store_const", const=answer, help=meaning)
print(parser.parse_args().answer)
