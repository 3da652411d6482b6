#!/bin/sh
# Prints the size of a file's executable sections.
llvm-objdump --section-headers "$1" | {
  total=0
  while read -r _ _ size _ kind; do
    [ "$kind" != TEXT ] || total=$((total + 0x$size))
  done
  echo $total
}
