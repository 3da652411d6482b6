"""Builds, runs and measures programs with and without the plugin, for the scripts beside it."""
