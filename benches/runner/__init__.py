"""Builds the contenders, loads them with wrk and reports the figures."""
