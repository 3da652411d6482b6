#!/bin/sh
# Succeeds if the program has a clone and runs correctly.
llvm-nm "$1" | grep -q '\.funcspec\.' && "$1"
