#!/bin/sh
# Generates a chip in OUT_DIR, replaces one of its RAMs with a macro, and co-simulates the result.
set -eu

if [ $# -ne 1 ]; then
    echo "usage: $0 OUT_DIR" >&2
    exit 2
fi
here=$(dirname "$0")
out=$1

flitforge generate --config "$here/../cocotb/chip.toml" --out "$out"

# The wrapper goes in a folder of its own, because `generate` stops at an edited copy of one of its
# files. `cosim` finds it there.
rm "$out/sw_ram_64x129.v"
mkdir -p "$out/macros"
cp "$here/sw_ram_64x129.v" "$here/acme_sram_2p_64x132.v" "$out/macros"

flitforge cosim --quick --verilog "$out"
