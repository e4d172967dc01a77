# SPDX-License-Identifier: GPL-2.0-only
"""Benchmarks that count rather than time, and so hold under emulation."""
