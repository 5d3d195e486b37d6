"""The funnel. It sees public fields and its own log, and nothing else."""
