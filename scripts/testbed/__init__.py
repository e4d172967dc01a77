# SPDX-License-Identifier: GPL-2.0-only
"""Fetches test kernels, builds for them and runs tests in QEMU guests."""
