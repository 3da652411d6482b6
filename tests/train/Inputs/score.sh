#!/bin/sh
# Prints a score that needs no clock: 100, less 10 for each clone in the file.
echo "cost: $((100 - 10 * $(llvm-nm "$1" | grep -c '\.funcspec\.')))"
