"""Metropolis relaxation of a finite deep network, in Numba.

Usage: relaxation_numba.py DEPTH N M T WAIT SWEEPS SAMPLES
Prints the time, and the final spin and bond autocorrelations of each layer with their standard errors.
"""

import json
import sys
import time

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.float64]


@njit(fastmath=True)
def accepted(cost: float, temperature: float) -> bool:
    return cost <= 0 or np.random.random() < np.exp(-cost / temperature)


@njit(fastmath=True)
def flip_spins(weights: Array, spins: Array, gaps: Array, temperature: float) -> None:
    """Takes weights[layer, j, i], spins[pattern, layer, i] and gaps[pattern, layer, i]."""
    m, depth, n = gaps.shape
    for mu in range(m):
        for _ in range((depth - 1) * n):
            site = int(np.random.random() * (depth - 1) * n)
            layer, j = site // n + 1, site % n
            own, step = gaps[mu, layer - 1, j], -2 * spins[mu, layer, j]
            cost = own * abs(own)
            for i in range(n):
                gap = gaps[mu, layer, i]
                cost += min(gap + step * weights[layer, j, i] * spins[mu, layer + 1, i], 0.0) ** 2 - min(gap, 0.0) ** 2
            if accepted(cost, temperature):
                for i in range(n):
                    gaps[mu, layer, i] += step * weights[layer, j, i] * spins[mu, layer + 1, i]
                gaps[mu, layer - 1, j] = -own
                spins[mu, layer, j] += step


@njit(fastmath=True)
def rotate_weights(weights: Array, spins: Array, gaps: Array, temperature: float) -> None:
    """Takes weights[layer, j, i], spins[layer, i, pattern] and gaps[layer, i, pattern]."""
    depth, n, m = gaps.shape
    for layer in range(depth):
        for i in range(n):
            r, s = gaps[layer, i], spins[layer + 1, i]
            for _ in range(n):
                j = int(np.random.random() * n)
                k = (j + 1 + int(np.random.random() * (n - 1))) % n
                angle = 0.1 * np.random.standard_normal()
                sin, cos = np.sin(angle), np.cos(angle)
                x, y = weights[layer, j, i], weights[layer, k, i]
                a, b = cos * x - sin * y - x, sin * x + cos * y - y
                first, second = spins[layer, j], spins[layer, k]
                cost = 0.0
                for mu in range(m):
                    cost += min(r[mu] + s[mu] * (a * first[mu] + b * second[mu]), 0.0) ** 2 - min(r[mu], 0.0) ** 2
                if accepted(cost, temperature):
                    for mu in range(m):
                        r[mu] += s[mu] * (a * first[mu] + b * second[mu])
                    weights[layer, j, i], weights[layer, k, i] = x + a, y + b


@njit
def seed(value: int) -> None:
    np.random.seed(value)


def sample(depth: int, n: int, m: int, temperature: float, wait: int, sweeps: int, index: int) -> Array:
    seed(index)
    rng = np.random.default_rng(index)
    spins = np.sign(rng.standard_normal((depth + 1, n, m)))
    weights = rng.standard_normal((depth, n, n))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    gaps = spins[1:] * (weights.transpose(0, 2, 1) @ spins[:-1])
    for sweep in range(wait + sweeps):
        if sweep == wait:
            old_spins, old_weights = spins.copy(), weights.copy()
        # Each half of the sweep gets the layout in which its inner loop is contiguous.
        spins, gaps = spins.transpose(2, 0, 1).copy(), gaps.transpose(2, 0, 1).copy()
        flip_spins(weights, spins, gaps, temperature)
        spins, gaps = spins.transpose(1, 2, 0).copy(), gaps.transpose(1, 2, 0).copy()
        rotate_weights(weights, spins, gaps, temperature)
    return np.concatenate([(spins * old_spins).mean(axis=(1, 2))[1:-1], (weights * old_weights).sum(axis=(1, 2)) / n])


def main() -> None:
    depth, n, m, wait, sweeps, samples = (int(sys.argv[i]) for i in (1, 2, 3, 5, 6, 7))
    temperature = float(sys.argv[4])
    sample(2, 2, 2, temperature, 0, 1, 0)  # Compiling is not timed.
    start = time.perf_counter()
    values = np.array([sample(depth, n, m, temperature, wait, sweeps, i) for i in range(samples)])
    seconds = time.perf_counter() - start
    errors = values.std(axis=0, ddof=1) / np.sqrt(samples)
    print(json.dumps({"seconds": seconds, "mean": values.mean(axis=0).tolist(), "stderr": errors.tolist()}))


if __name__ == "__main__":
    main()
