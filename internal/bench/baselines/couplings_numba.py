#!/usr/bin/env python3
"""Numba baseline: heat-bath recall with stored pairwise couplings and up-to-date local fields.

    python couplings_numba.py RULE PARAMETER N K T [--samples 8] [--sweeps 100]

BLAS builds the couplings in single precision. An attempt reads one local field, and a flip adds one
row to all of them. Each sample draws K patterns, starts on the first and averages its overlap over
the second half of the sweeps. Prints one JSON line; "seconds" includes building the couplings and
leaves out compilation.
"""
import argparse
import json
import time

import numba
import numpy as np
from scipy.linalg import cholesky, solve_triangular


@numba.njit(fastmath=True)
def recall(couplings: np.ndarray, pattern: np.ndarray, scale: float, sweeps: int, seed: int) -> float:
    """Mean overlap with the pattern. The cost of a flip is scale times the spin times its field."""
    np.random.seed(seed)
    n = len(pattern)
    spins = pattern.copy()
    fields = couplings @ spins
    total = 0.0
    for sweep in range(sweeps):
        for i in range(n):
            cost, uniform = scale * spins[i] * fields[i], np.random.random()
            # A Taylor polynomial bounds exp from below, and rejects most attempts without it.
            if uniform * (2 + cost * (1 + cost * (0.5 + cost / 6))) < 1 and uniform * (1 + np.exp(cost)) < 1:
                spins[i] = -spins[i]
                row, step = couplings[i], np.float32(2) * spins[i]
                for j in range(n):
                    fields[j] += step * row[j]
        if sweep >= sweeps // 2:
            total += spins @ pattern
    return total / (n * (sweeps - sweeps // 2))


@numba.njit(fastmath=True)
def dilute(couplings: np.ndarray, fraction: float, seed: int) -> None:
    """Keeps each pair with the probability fraction, in blocks that fit the cache."""
    np.random.seed(seed)
    n, block = len(couplings), 32
    for row_start in range(0, n, block):
        for column_start in range(0, row_start + 1, block):
            for i in range(row_start, min(row_start + block, n)):
                for j in range(column_start, min(column_start + block, i)):
                    couplings[i, j] *= (np.random.random() < fraction) / fraction
                    couplings[j, i] = couplings[i, j]


def build_couplings(rule: str, parameter: float, patterns: np.ndarray, seed: int) -> np.ndarray:
    """The matrix W, with a zero diagonal. NumPy computes only one triangle of a product XᵀX."""
    k, n = patterns.shape
    if rule == "dreaming":
        shifted = (np.eye(k, dtype=np.float32) + parameter / n * (patterns @ patterns.T)) / (1 + parameter)
        patterns = solve_triangular(cholesky(shifted, lower=True, check_finite=False), patterns, lower=True, check_finite=False)
    couplings: np.ndarray = np.ascontiguousarray(patterns.T @ patterns)
    if rule == "diluted":
        dilute(couplings, parameter, seed)
    elif rule == "clipped":
        np.sign(couplings, out=couplings)
        couplings *= np.float32(np.sqrt(np.pi * k / 2))
    np.fill_diagonal(couplings, 0)
    return couplings


def run_sample(arguments: argparse.Namespace, n: int, k: int, seed: int) -> float:
    patterns = (2 * np.random.default_rng(seed).integers(0, 2, (k, n), dtype=np.int8) - 1).astype(np.float32)
    couplings = build_couplings(arguments.rule, arguments.parameter, patterns, seed)
    return float(recall(couplings, patterns[0], 2 / ((n - 1) * arguments.temperature), arguments.sweeps, seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rule", choices=["dreaming", "diluted", "clipped"])
    parser.add_argument("parameter", type=float, help="the dreaming time, or the fraction of couplings kept")
    parser.add_argument("n", type=int)
    parser.add_argument("k", type=int)
    parser.add_argument("temperature", type=float)
    parser.add_argument("--samples", type=int, default=8)
    parser.add_argument("--sweeps", type=int, default=100)
    arguments = parser.parse_args()
    run_sample(arguments, 8, 3, 0)

    start = time.perf_counter()
    m = np.array([run_sample(arguments, arguments.n, arguments.k, seed) for seed in range(arguments.samples)])
    print(json.dumps({"alpha": (arguments.k - 1) / (arguments.n - 1), "m": m.mean(),
                      "stderr": m.std(ddof=1) / len(m) ** 0.5, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
