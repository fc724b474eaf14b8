#!/usr/bin/env python3
"""NumPy baseline: the p-spin ferromagnet with N spins, summed over all N + 1 magnetizations.

    python ferromagnet_numpy.py P N X COUNT

Solves it at COUNT temperatures from 0.5 to 2.5, and prints JSON with the time and the magnetizations.
"""
import json
import sys
import time

import numpy as np
from scipy.special import gammaln  # type: ignore[import-untyped]


def solve(p: int, n: int, temperature: float, field: float) -> tuple[float, float, float, float]:
    """Return the magnetization, pressure, energy and susceptibility."""
    k = np.arange(n + 1.0)
    m, log_factorial = (2 * k - n) / n, gammaln(k + 1)
    power = m
    for _ in range(p - 1):  # Faster than m**p.
        power = power * m
    exponent = n * (power / temperature + field * m) - log_factorial - log_factorial[::-1]
    shift = exponent.max()
    weight = np.exp(exponent - shift)
    total = weight.sum()
    mean = weight @ m / total
    pressure = (log_factorial[-1] + shift + np.log(total)) / n
    return mean, pressure, -(weight @ power) / total, n * (weight @ (m - mean) ** 2) / total


def main() -> None:
    p, n, field, count = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4])
    start = time.perf_counter()
    means = [solve(p, n, temperature, field)[0] for temperature in np.linspace(0.5, 2.5, count).tolist()]
    print(json.dumps({"seconds": time.perf_counter() - start, "m": means}))


if __name__ == "__main__":
    main()
