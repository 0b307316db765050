#!/bin/sh
# Made everything here but the three TOML files. Its argument is the flitforge of commit f5642ce.
set -eu
flitforge=$1
cd "$(dirname "$0")"

"$flitforge" generate --config chip.toml --out chip
"$flitforge" generate --block arbiter --ports 3 --out arbiter
"$flitforge" synth --block arbiter --ports 3 --out arbiter-gates
mkdir -p results
"$flitforge" synth --config chip.toml --out gates --json > results/synth.json
# That netlist is large, and only its manifest is needed.
find gates -type f ! -name manifest.json -delete
tar --sort=name --owner=0 --group=0 --numeric-owner -czf folders.tar.gz chip arbiter arbiter-gates gates
rm -r chip arbiter arbiter-gates gates

for shard in 1/2 2/2; do
    "$flitforge" regress --config chip.toml --sim native --test poison --seeds 3 --coverage \
        --shard $shard --out shards
done
"$flitforge" regress --merge shards --json > results/regress.json
"$flitforge" cosim --config chip.toml --json > results/cosim.json
"$flitforge" perf --config chip.toml --cycles 2000 --json > results/perf.json
"$flitforge" perf --config chip.toml --cycles 2000 --sweep load=0.2,0.9 --json > results/sweep.json
"$flitforge" prove --test 'arbiter ports=3' --json > results/prove.json
"$flitforge" mutate --config chip.toml --module framer --mutants 2 --test poison --json > results/mutate.json

"$flitforge" fabric describe system.toml --json > description.json
"$flitforge" fabric plan system.toml --jobs jobs.toml --out plan
"$flitforge" fabric cosim system.toml --test all-to-all --counters counters.json
