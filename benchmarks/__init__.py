"""Wave Scene beside its peers. Run one with `python -m benchmarks.<topic>`."""
