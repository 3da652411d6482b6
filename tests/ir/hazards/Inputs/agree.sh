#!/usr/bin/env bash
# agree.sh PLUGIN SOURCE [NATIVE_SOURCE]: builds SOURCE without the plugin, then with an eager plan
# and with random ones, and fails unless all print the same. Lists the functions that were cloned.
set -euo pipefail
plugin=$1 source=$2
shift 2

# shellcheck disable=SC2086 # FLAGS holds several words
clang -O2 -w -fPIE ${FLAGS-} -c -emit-llvm "$source" -o input.bc
native=()
if (($#)); then
  clang -O1 -w -c "$1" -o native.o
  native=(native.o)
fi
[[ $source == *.cpp ]] && driver=clang++ || driver=clang

run() {
  llc -O2 -relocation-model=pic -filetype=obj "$1" -o program.o
  "$driver" -fuse-ld=gold program.o "${native[@]}" -lm -o program
  timeout 20 ./program
}

run input.bc >expected
for options in 'min-gain=0 budget=1M' stress=1 stress=2; do
  echo "with $options" >&2
  FUNCSPEC_OPTIONS=$options opt -load-pass-plugin="$plugin" -passes=funcspec input.bc -o output.bc
  run output.bc | diff expected - >&2
  llvm-nm -j program.o | sed -n 's/\.funcspec\..*/ was cloned/p'
done | sort -u
