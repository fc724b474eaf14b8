"""Ground state of a mixed Ising p-spin glass with k optimal steps, with NumPy and SciPy.

The usual approach: the last level in closed form, the others as convolutions on a
uniform grid, the analytic gradient from the forward distribution, and L-BFGS on the
logarithms of the gaps. Each new step starts from the solution with one step fewer.
The covariance is N xi(q)/2 with xi = c2 q^2 + c3 q^3 + c4 q^4. Prints one JSON line.

    python parisi_scipy.py c2 c3 c4 field steps
"""
import argparse
import json
import time

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_ndtr

Array = NDArray[np.float64]

SPACING = 0.025  # of the grid
RADIUS = 7.5  # standard deviations that a Gaussian covers
MIN_STD = 1.5 * SPACING  # below which a sampled Gaussian has a quadrature error
ORDERS = np.array([2.0, 3.0, 4.0])


def tabulate_gaussian(std: float, tilt: float) -> Array:
    """Return the weights of a normal distribution, wide enough for the weight exp(tilt |x|)."""
    radius = int((RADIUS * std + tilt * std * std) / SPACING) + 1
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) * (SPACING / max(std, MIN_STD))) ** 2)
    return weights / weights.sum()


def evaluate_functional(q: Array, y: Array, coefficients: Array, field: float) -> tuple[float, Array, Array]:
    """Return P and its gradients in q_0..q_(k-1) and y_1..y_k. The last overlap is 1."""
    k = len(y)
    powers = q[:, None] ** (ORDERS - 2) * coefficients
    theta = q * q * (powers @ (ORDERS - 1))
    curvature = powers @ (ORDERS * (ORDERS - 1))
    std = np.sqrt(np.diff(q * (powers @ ORDERS) / 2, prepend=0.0))
    kernels = [tabulate_gaussian(std[0], 0.0) if std[0] > 0 else np.ones(1)]
    kernels += [tabulate_gaussian(std[i], y[i - 1]) for i in range(1, k)]
    radius = sum(len(kernel) // 2 for kernel in kernels)
    x = field + SPACING * np.arange(-radius, radius + 1)

    s, tilt = std[k], y[-1]
    plus, minus = tilt * x + log_ndtr(tilt * s + x / s), -tilt * x + log_ndtr(tilt * s - x / s)
    log_weight = np.logaddexp(plus, minus) + (tilt * s) ** 2 / 2
    values, slopes = [log_weight / tilt], [np.tanh((plus - minus) / 2)]
    mean_abs = x * slopes[0] + tilt * s * s + s * np.sqrt(2 / np.pi) * np.exp(-0.5 * (x / s) ** 2 - log_weight)

    stages = []
    for i in range(k - 1, 0, -1):
        offset = values[-1].mean()
        weight = np.exp(y[i - 1] * (values[-1] - offset))
        total = np.convolve(weight, kernels[i], "valid")
        values.append(np.log(total) / y[i - 1] + offset)
        slopes.append(np.convolve(weight * slopes[-1], kernels[i], "valid") / total)
        stages.append((weight, total))

    p, moments, means = kernels[0], np.empty(k), np.empty(k + 1)
    for i in range(k):
        if i > 0:
            weight, total = stages.pop()
            p = weight * np.convolve(p / total, kernels[i])
        moments[i], means[i] = p @ slopes.pop() ** 2, p @ values.pop()
    means[k] = p @ mean_abs
    areas = np.diff(theta) / 4
    by_overlap = curvature[:k] / 4 * np.diff(y, prepend=0.0) * (q[:k] - moments)
    return float(means[0] - y @ areas), by_overlap, np.diff(means) / y - areas


def minimize_functional(q: Array, y: Array, coefficients: Array, field: float, tolerance: float) -> tuple[float, Array, Array]:
    """Return the minimum next to (q, y), and its parameters. A q_0 of 0 stays 0."""
    k, first = len(y), int(q[0] == 0)

    def decode(variables: Array) -> tuple[Array, Array]:
        gaps = np.concatenate([np.zeros(first), np.exp(variables[:-k]), [1.0]])
        return gaps / gaps.sum(), np.exp(variables[-k:])

    def evaluate(variables: Array) -> tuple[float, Array]:
        gaps, increments = decode(variables)
        value, by_overlap, by_tilt = evaluate_functional(gaps.cumsum(), increments.cumsum(), coefficients, field)
        by_gap = by_overlap[::-1].cumsum()[::-1]
        by_logit = gaps[:k] * (by_gap - by_gap @ gaps[:k])
        return value, np.concatenate([by_logit[first:], increments * by_tilt[::-1].cumsum()[::-1]])

    gaps = np.diff(q, prepend=0.0)
    start = np.log(np.concatenate([gaps[first:k] / gaps[k], np.diff(y, prepend=0.0)]))
    result = minimize(evaluate, start, jac=True, method="L-BFGS-B", options={"ftol": 0.0, "gtol": tolerance, "maxcor": 20})
    gaps, increments = decode(result.x)
    return float(result.fun), gaps.cumsum(), increments.cumsum()


def solve_ground_state(coefficients: Array, field: float, steps: int) -> float:
    """Return the energy. Only the last stage needs full accuracy."""
    q, y = np.array([0.3 if coefficients[0] > 0 or field else 0.0, 1.0]), np.array([1.3])
    value = 0.0
    for k in range(1, steps + 1):
        value, q, y = minimize_functional(q, y, coefficients, field, 1e-8 if k == steps else 1e-5)
        q, y = np.insert(q, k, 1 - 0.2 * (1 - q[k - 1])), np.append(y, 3 * y[-1])
    return -value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coefficients", type=float, nargs=3)
    parser.add_argument("field", type=float)
    parser.add_argument("steps", type=int)
    args = parser.parse_args()
    coefficients = np.array(args.coefficients)
    solve_ground_state(coefficients, args.field, 1)  # loads SciPy's lazy imports
    start = time.perf_counter()
    energy = solve_ground_state(coefficients, args.field, args.steps)
    print(json.dumps({"seconds": time.perf_counter() - start, "free_energy": energy}))


if __name__ == "__main__":
    main()
