"""Builds the benchmarks, runs the contestants in turn, and reports their results."""
