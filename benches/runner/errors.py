"""The one kind of failure that the benchmark reports."""


class BenchError(Exception):
    """A step failed, so its figures would mean nothing."""
