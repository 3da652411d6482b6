#!/bin/sh
# Prints the commands that docs/train.md gives under a heading.
awk -v heading="$1" '/^#/ { inside = $0 == "## " heading } inside && sub(/^    /, "")' \
  "$(dirname "$0")/../../../docs/train.md"
