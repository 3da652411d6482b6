#!/usr/bin/env bash
# same.sh COMPILER ARGUMENT...: links with stock LTO, and then with the default, an eager and a
# random plan. Fails unless every program ends well and prints the same. Lists what was cloned.
set -euo pipefail

"$@" -w -O3 -flto -fuse-ld=gold -o program
timeout 20 ./program >expected
for options in verify 'verify min-gain=0 budget=1M' stress=1; do
  echo "with $options" >&2
  FUNCSPEC_OPTIONS=$options "$@" -w -O3 -flto -fuse-ld=funcspec -o program
  timeout 20 ./program | diff expected - >&2
  llvm-nm -j program | sed -n 's/\.funcspec\..*/ was cloned/p'
done | sort -u
