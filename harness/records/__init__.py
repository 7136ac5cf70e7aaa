"""Rows, and the formats in which runs, baselines and history are stored."""
