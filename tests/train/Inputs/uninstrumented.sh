#!/bin/sh
# Succeeds if no file below this directory has our probes or clang's counters.
! grep -rlaE 'funcspec counts go to /|__llvm_profile_(raw_version|runtime)' .
