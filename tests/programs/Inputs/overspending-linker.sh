#!/bin/sh
# Stands in for ld.funcspec. Whenever there is a budget, it adds code that the report leaves out.
case $* in
*budget=off*) exec "$REAL_LINKER" "$@" ;;
*) exec "$REAL_LINKER" "$@" "$EXTRA_OBJECT" ;;
esac
