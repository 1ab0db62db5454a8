"""A simulated class, for the demo, the tests and the benchmarks."""
