"""The `bitwuzla` command, for a set-up that has only Bitwuzla's Python package."""

import sys

import bitwuzla  # type: ignore[import-not-found]


def main(argument: str) -> None:
    """Prints the version, or runs an SMT-LIB file."""
    if argument == "--version":
        print(bitwuzla.version())
    else:
        bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options()).parse(argument)


if __name__ == "__main__":
    main(sys.argv[1])
