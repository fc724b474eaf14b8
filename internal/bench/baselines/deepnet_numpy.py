#!/usr/bin/env python3
"""NumPy/SciPy baseline for the layered perceptron network of arXiv:1910.09918.

    deepnet_numpy.py SCENARIO L ALPHA K [options]        (prints one JSON object)

SCENARIO is random (quenched input and output), fluctuating (input overlap
q(x) = min(slope x, 1)), teacher (Bayes-optimal, K is ignored) or sk (L is
ignored, ALPHA is the temperature).
Arrays are indexed [layer, level]; level i covers m_i < x < m_(i+1).
"""
import argparse
import json
import time
from collections.abc import Callable
from functools import lru_cache
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline
from scipy.special import erfcx, log_ndtr, ndtr

Array = NDArray[Any]
Rule = tuple[Array, Array]
Report = dict[str, Any]

K0 = 2 / np.pi                          # wall force of a liquid layer
SPHERE = 0.5 * (1 + np.log(2 * np.pi))  # entropy per weight of a free perceptron
LIQUID = 1e-7                           # a layer with q_EA below this counts as liquid


def gauss_rule(n: int) -> Rule:
    z, w = np.polynomial.hermite_e.hermegauss(n)
    return z, w / w.sum()


# ---------------------------------------------------------------- Parisi recursion

DEGREE = 7  # of the interpolating spline
FROZEN = 36.0  # m_i^2 (eps_i - eps_(i-1)) beyond which q_i = 1 to about 1e-8
RULES = [(1e-3, gauss_rule(3)), (0.03, gauss_rule(5)), (0.12, gauss_rule(7)), (np.inf, gauss_rule(10))]


class Grid:
    """Points h = a sinh(j du), with linear maps from values to spline coefficients."""

    def __init__(self, a: float, du: float, half: int) -> None:
        self.a, self.du, self.half, self.n = a, du, half, 2 * half + 1
        self.h = a * np.sinh(du * np.arange(-half, half + 1))
        spline = make_interp_spline(self.h, np.eye(self.n), DEGREE)
        self.left = np.concatenate([self.h[:1], self.h])  # piece 0 and piece n lie outside
        taylor = np.stack([spline(self.left, p) / factorial(p) for p in range(DEGREE + 1)])
        taylor[3:, 0] = taylor[2:, -1] = 0                # as a parabola and a straight line
        self.taylor = np.ascontiguousarray(taylor.transpose(0, 2, 1))  # [power, value, piece]
        self.slope, self.curve = spline(self.h, 1).T.copy(), spline(self.h, 2).T.copy()

    def locate(self, x: Array) -> tuple[Array, Array]:
        """Flat piece index and offset inside the piece for points x[row, node, cell]."""
        j = np.clip(np.arcsinh(x / self.a) / self.du + (self.half + 1), 0, self.n).astype(np.intp)
        return j + (self.n + 1) * np.arange(len(x))[:, None, None], x - self.left[j]

    def evaluate(self, f: Array, j: Array, t: Array) -> Array:
        c = (f @ self.taylor).reshape(DEGREE + 1, -1)
        v = c[DEGREE][j]
        for p in range(DEGREE - 1, -1, -1):
            v *= t
            v += c[p][j]
        return v

    def deposit(self, w: Array, j: Array, t: Array) -> Array:
        """Transpose of evaluate: weights at points become weights on the grid."""
        rows, w, j, t = len(w), w.ravel(), j.ravel(), t.ravel()
        c = np.empty((DEGREE + 1, rows * (self.n + 1)))
        for p in range(DEGREE + 1):
            c[p] = np.bincount(j, w, c.shape[1])
            w = w * t
        return (c.reshape(DEGREE + 1, rows, -1) @ self.taylor.transpose(0, 2, 1)).sum(0)


make_grid = lru_cache(maxsize=32)(Grid)


def grid_for(a: float, reach: float, fine: float) -> Grid:
    if not reach < 1e8:
        raise ArithmeticError("overlaps ran away to 1: load above capacity, or m_1 too large")
    du = 0.1 / fine
    return make_grid(a, du, 4 * int(np.arcsinh(reach / a + 4) / du / 4 + 1))


def substeps(var: Array, smooth: Array, cap: float, fine: float) -> list[tuple[Array, Array, Rule]]:
    """Split var[row] so that no part exceeds 0.4 of the squared feature width of f.

    That width starts at smooth[row] and grows with the variance used, up to cap.
    """
    parts = []
    while var.max() > 0:
        width = np.minimum(smooth, cap)
        part = np.minimum(var, 0.4 / fine**2 * width)
        live = np.flatnonzero(part > 1e-15 * width)
        if len(live):
            ratio = (part / width).max() * fine**2
            parts.append((live, np.sqrt(part[live]), next(r for top, r in RULES if ratio < top)))
        var, smooth = var - part, smooth + part
        if len(parts) > 5000:
            raise ArithmeticError("overlaps ran away to 1: load above capacity, or m_1 too large")
    return parts


def parisi(grid: Grid, f: Array, var: Array, m: Array, smooth: float, capped: bool, fine: float,
           origin: Array | float = 0.0) -> tuple[Array, Array]:
    """Backward and forward recursions for a batch of rows.

    f[row, cell] is f_k and var[row, level] holds the variance increments.
    Returns the value of the term and <f_i'^2>[row, level].
    """
    rows, k, h = len(f), var.shape[1] - 1, grid.h
    fs = np.empty((k + 1, rows, grid.n))
    moves: list[list[tuple[Array, Array, Array, Array]]] = [[] for _ in range(k + 1)]
    fs[k], width = f, np.full(rows, smooth)
    for i in range(k, 0, -1):
        f = fs[i - 1]
        f[:] = fs[i]
        for live, sigma, (z, w) in substeps(var[:, i], width, smooth / m[i] ** 2 if capped else np.inf, fine):
            # centre and scale the rule on the peak of exp(m f) times the kernel
            g, sigma = f[live], sigma[:, None]
            shrink = 1 / np.maximum(1 - m[i] * sigma**2 * (g @ grid.curve), 0.5)
            y = (m[i] * sigma * shrink * (g @ grid.slope))[:, None] + np.sqrt(shrink)[:, None] * z[:, None]
            j, t = grid.locate(h + sigma[:, None] * y)
            e = m[i] * grid.evaluate(g, j, t) + 0.5 * (z[:, None] ** 2 - y * y)
            top = e.max(1)
            e = w[:, None] * np.exp(np.maximum(e - top[:, None], -200))
            total = e.sum(1)
            f[live] = (top + np.log(total * np.sqrt(shrink))) / m[i]
            moves[i].append((live, j, t, e / total[:, None]))
        width = width + var[:, i]
    sigma, cell = np.sqrt(var[:, :1]), grid.du * np.hypot(grid.a, h)
    z, w = RULES[-1][1]
    p = grid.deposit(np.tile(w[:, None], (rows, 1, 1)), *grid.locate((origin + sigma * z)[:, :, None]))
    centre = np.broadcast_to(origin, sigma.shape)
    wide = (sigma > 2 * grid.du * np.hypot(grid.a, centre))[:, 0]
    p[wide] = cell * np.exp(-0.5 * ((h - centre[wide]) / sigma[wide]) ** 2) / sigma[wide] / np.sqrt(2 * np.pi)
    value, square = (p * fs[0]).sum(1), (fs @ grid.slope) ** 2
    force = np.empty((rows, k + 1))
    for i in range(k + 1):
        for live, j, t, e in reversed(moves[i]):
            p[live] = grid.deposit(e * p[live][:, None], j, t)
        force[:, i] = (p * square[i]).sum(1)
    return value, force


def steps(a: Array) -> Array:
    return np.diff(a, axis=-1, prepend=0.0)


def wall(lam: Array, m: Array, kappa: float = 0.0, fine: float = 1.0) -> tuple[Array, Array]:
    """Hard-wall term W[lam] and its forces K_i; lengths in units of sqrt(1 - lam_k)."""
    gap = np.maximum(1 - lam[:, -1:], 1e-300)
    grid = grid_for(2.5, ((8 + abs(kappa)) / np.sqrt(gap)).max(), fine)
    f = np.tile(log_ndtr(grid.h), (len(lam), 1))
    value, force = parisi(grid, f, np.maximum(steps(lam), 0) / gap, m, 1.0, False, fine, -kappa / np.sqrt(gap))
    return value, force / gap


def ising(eps: Array, m: Array, fine: float = 1.0) -> tuple[Array, Array]:
    """Ising term I[eps] and the overlaps q_i it produces."""
    full = np.maximum(steps(eps), 0)
    frozen = np.logical_or.accumulate(full * m[:-1] ** 2 > FROZEN, axis=1)
    var, first = np.where(frozen, 0, full), frozen.argmax(1)
    soft = np.where(frozen.any(1), m[first], 1.0)[:, None]  # f starts as ln(2 cosh(soft h)) / soft
    grid = grid_for(1.4, (8 * np.sqrt(var.sum(1)) + var @ m[:-1] + 8 / soft[:, 0]).max(), fine)
    value, q = parisi(grid, np.logaddexp(soft * grid.h, -soft * grid.h) / soft, var, m, 0.31, True, fine)
    return value + (full - var) @ m[:-1] / 2, np.where(frozen, 1.0, np.minimum(q, 1))


def sphere_entropy(Q: Array, m: Array) -> Array:
    dQ = steps(Q)
    tail = np.cumsum((m[:-1] * dQ)[:, ::-1], axis=1)[:, ::-1]
    G = 1 - Q[:, -1:] + tail - m[:-1] * dQ
    inner = (np.log1p(m[1:-1] * dQ[:, 1:] / G[:, 1:]) / m[1:-1]).sum(1)
    return SPHERE + 0.5 * (np.log(G[:, -1]) + Q[:, 0] / G[:, 0] + inner)


def sphere_overlap(Lam: Array, m: Array) -> Array:
    """Invert Lambda[Q] = Lam: Newton on b = 1/G_0, rising monotonically from 1."""
    dL = np.maximum(steps(Lam), 0)
    offset, b = np.cumsum(m[:-1] * dL, axis=1), np.ones((len(Lam), 1))
    for _ in range(100):
        G = 1 / (b + offset)
        before = np.concatenate([G[:, :1], G[:, :-1]], axis=1)
        dQ = dL * G * before
        db = (G[:, -1] + dQ.sum(1) - 1) / (G[:, -1] ** 2 + (dQ * (G + before)).sum(1))
        if np.all(np.abs(db) < 1e-14 * b[:, 0]):
            break
        b = b + db[:, None]
    return np.cumsum(dQ, axis=1)


# ---------------------------------------------------------------- fixed point

def keep_ordered(x: Array, plain: Array) -> Array:
    """Pull an extrapolated point back to increasing rows inside [0, 1)."""
    d = steps(plain)
    x = np.cumsum(np.maximum(steps(x), 0.1 * np.maximum(d, 0)), axis=1)
    top = x[:, -1:]
    return x * np.minimum(1, (1 - 0.3 * (1 - plain[:, -1:])) / np.maximum(top, 1e-300))


def iterate(update: Callable[[Array], Array], x: Array, tol: float, limit: int, warm: int = 30,
            memory: int = 30) -> tuple[Array, float, int]:
    """Plain sweeps, then restarted Anderson mixing.  Returns x, residual, sweeps."""
    gs: list[Array] = []
    rs: list[Array] = []
    best = np.inf, x
    for it in range(1, limit + 1):
        g = update(x)
        res = np.abs(g - x).max()
        if res < best[0]:
            best = res, g
        if res < tol:
            break
        if it <= warm:
            x = g
            continue
        gs.append(g.ravel())
        rs.append((g - x).ravel())
        x = g
        if len(gs) > 1:
            dr, dg = np.diff(rs, axis=0), np.diff(gs, axis=0)
            gamma = np.linalg.lstsq(dr.T, rs[-1], rcond=1e-10)[0]
            x = keep_ordered(g - (gamma @ dg).reshape(g.shape), g)
        if len(gs) > memory:
            gs, rs = [], []
    return best[1], best[0], it


def breakpoints(k: int, smallest: float | None = None) -> Array:
    """m_0..m_(k+1): uniform, or geometric from m_1 = smallest."""
    if smallest is None or k == 0:
        return np.arange(k + 2) / (k + 1)
    return np.concatenate([[0.0], smallest ** (1 - np.arange(k + 1) / k)])


class Network:
    """Random-data network.  The state stacks the independent rows of Q, then of q."""

    def __init__(self, L: int, alpha: float, m: Array, q_in: Array | float = 1.0, q_out: Array | float = 1.0,
                 kappa: float = 0.0, fine: float = 1.0) -> None:
        self.L, self.alpha, self.m, self.kappa, self.fine = L, alpha, m, kappa, fine
        self.q_in, self.q_out = (np.broadcast_to(v, len(m) - 1) for v in (q_in, q_out))
        self.iQ, self.iq = np.arange(L), np.arange(L - 1)
        if np.array_equal(self.q_in, self.q_out):  # mirror symmetry halves the work
            self.iQ, self.iq = np.minimum(self.iQ, self.iQ[::-1]), np.minimum(self.iq, self.iq[::-1])
        self.nQ, self.nq = len(set(self.iQ)), len(set(self.iq))

    def unpack(self, x: Array) -> tuple[Array, Array]:
        """Q(1..L) and q(0..L)."""
        return x[self.iQ], np.vstack([self.q_in, x[self.nQ + self.iq], self.q_out])

    def forces(self, lam: Array) -> Array:
        K = np.full(lam.shape, K0)
        live = (lam[:, -1] > 1e-14) | (self.kappa != 0)
        if live.any():
            K[live] = wall(lam[live], self.m, self.kappa, self.fine)[1]
        return K

    def fields(self, Q: Array, q: Array, K: Array) -> Array:
        return (q[:-1] * Q * K)[:-1] + (q[1:] * Q * K)[1:]

    def update(self, x: Array) -> Array:
        Q, q = self.unpack(x)
        pair = (q[:-1] * q[1:])[:self.nQ]
        K = self.forces(pair * Q[:self.nQ])
        Q = sphere_overlap(self.alpha * pair * K, self.m)
        spins = self.fields(Q[self.iQ], q, K[self.iQ])[:self.nq]  # q = eps when eps is tiny
        live = spins[:, -1] > 1e-9
        if live.any():
            spins[live] = ising(spins[live], self.m, self.fine)[1]
        return np.maximum.accumulate(np.maximum(np.vstack([Q, spins]), 0), axis=1)

    def functional(self, Q: Array, q: Array, eps: Array) -> float:
        """s[Q, q, eps], stationary in all three at a solution."""
        m = self.m
        s = sphere_entropy(Q, m).sum() / self.alpha
        s += wall(q[:-1] * Q * q[1:], m, self.kappa, self.fine)[0].sum()
        if self.L > 1:
            s += (ising(eps, m, self.fine)[0] - eps[:, -1] / 2 + (eps * q[1:-1]) @ np.diff(m) / 2).sum()
        return s

    def start(self) -> Array:
        depth = np.concatenate([np.minimum(i, i[::-1]) for i in (np.arange(self.L), np.arange(self.L - 1))])
        depth = np.concatenate([depth[:self.nQ], depth[self.L:self.L + self.nq]])
        size = np.concatenate([np.full(self.nQ, 0.8), 0.5 * 0.6 ** depth[self.nQ:]])
        return size[:, None] * np.sqrt(self.m[1:])

    def unstable(self, x: Array, floor: float = 1e-6, sweeps: int = 30) -> tuple[Array, int]:
        """Increments that are zero at the fixed point x but would grow if opened."""
        top = self.unpack(x)[1][:, -1]
        gain = self.alpha * K0**2 * (top[:-2] ** 2 + top[2:] ** 2)
        grow = np.zeros(x.shape, bool)
        grow[self.nQ:] = ((top[1:-1] < LIQUID) & (gain > 1))[:self.nq, None]
        if grow.any() or not 1 < x.shape[1] <= 13:  # for larger k, near-marginal modes mislead the probe
            return grow, 0
        least = floor * (1 - x) * (x[:, -1:] > LIQUID)
        y = np.cumsum(np.maximum(steps(x), least), axis=1)
        for _ in range(sweeps):  # power iteration on the reopened increments
            before, y = steps(y), self.update(y)
        return (steps(x) < 0.1 * least) & (steps(y) > np.maximum(1.005 * before, 0.3 * least)), sweeps

    def solve(self, tol: float = 1e-9, limit: int = 5000, x: Array | None = None) -> Report:
        x, total = self.start() if x is None else x, 0
        for attempt in range(6):
            x, res, it = iterate(self.update, x, tol, limit - total, warm=30 << attempt)
            grow, probes = self.unstable(x)
            total += it + probes
            if not grow.any() or total >= limit or attempt == 5:
                break
            x = x + (1 - x) * np.cumsum(0.03 * grow / np.maximum(grow.sum(1, keepdims=True), 1), axis=1)
        Q, q = self.unpack(x)
        # above capacity Q creeps up to 1 with a tiny absolute residual
        creeping = np.abs((1 - self.update(x)[:self.nQ]) / (1 - x[:self.nQ]) - 1).max() > 1e-3
        eps = self.fields(Q, q, self.forces(q[:-1] * Q * q[1:]))
        return dict(Q=Q, q=q, eps=eps, state=x, free_entropy=self.functional(Q, q, eps),
                    residual=res, iterations=total, converged=bool(res < tol and not grow.any() and not creeping))


def solve_sk(T: float, m: Array, tol: float = 1e-9, limit: int = 5000, fine: float = 1.0, q: Array | None = None) -> Report:
    if q is None:
        q = (max(1 - T * T, 0.01) * np.tanh(1.5 * (m[:-1] + m[1:]) / (2 * T)))[None]
    q, res, it = iterate(lambda x: np.maximum.accumulate(ising(x / T**2, m, fine)[1], axis=1), q, tol, limit)
    square = q[0] ** 2 @ np.diff(m)
    f = -T * ising(q / T**2, m, fine)[0][0] - (1 - 2 * q[0, -1] + square) / (4 * T)
    return dict(q=q, free_energy=f, energy=-(1 - square) / (2 * T), residual=res, iterations=it,
                converged=bool(res < tol))


# ---------------------------------------------------------------- teacher and student

Z, W = gauss_rule(80)
FIELD = 0.25 * np.arange(-160, 161)


def teacher_force(gap: Array) -> Array:
    """K for gap = 1 - lambda."""
    mills = np.sqrt(K0) / erfcx(-np.sqrt((1 - gap) / 2)[:, None] * Z)
    return np.sqrt(K0 / gap) * (mills @ W)


def teacher_spin_gap(eps: Array) -> Array:
    """1 - q for the field eps."""
    root = np.sqrt(np.maximum(eps, 0.25))[:, None]
    broad = np.exp(-0.5 * (FIELD / root) ** 2) / root @ (0.25 / np.cosh(FIELD)) / np.sqrt(2 * np.pi)
    narrow = (1 / np.cosh(np.sqrt(np.minimum(eps, 0.25))[:, None] * Z)) @ W
    return np.exp(-eps / 2) * np.where(eps > 0.25, broad, narrow)


def teacher_functional(alpha: float, Q: Array, q: Array, eps: Array) -> float:
    lam, z = q[:-1] * Q * q[1:], 0.01 * np.arange(-1000, 1001)
    t = np.sqrt(lam)[:, None] * Z
    walls = 2 * np.sqrt(1 - lam) * ((np.exp(t * t / 2) * ndtr(t) * log_ndtr(t)) @ W)
    h = eps[:, None] + np.sqrt(eps)[:, None] * z
    spins = np.logaddexp(h, -h) @ (0.01 * np.exp(-z * z / 2)) / np.sqrt(2 * np.pi) - eps * (1 + q[1:-1]) / 2
    return (SPHERE + (Q + np.log1p(-Q)) / 2).sum() / alpha + spins.sum() + walls.sum()


def solve_teacher(L: int, alpha: float, informed: bool = False, tol: float = 1e-12, limit: int = 200000,
                  q_out: float = 1.0) -> Report:
    """Monotone plain iteration: least stable solution, or the greatest if informed."""
    q = np.concatenate([[1.0], np.full(L - 1, 1.0 if informed else 0.0), [q_out]])
    Q = np.full(L, 1 - 1e-12 if informed else 0.0)
    for it in range(1, limit + 1):  # noqa: B007
        gain = alpha * K0**2 * (q[:-2] ** 2 + q[2:] ** 2)
        seed = (q[1:-1] == 0) & (gain > 1)
        q[1:-1][seed] = 1e-3 * np.minimum(gain[seed] - 1, 1)
        pair = q[:-1] * q[1:]
        K = teacher_force(1 - pair * Q)
        newQ = alpha * pair * K / (1 + alpha * pair * K)
        eps = (q[:-1] * newQ * K)[:-1] + (q[1:] * newQ * K)[1:]
        newq = np.where(eps > 1e-6, 1 - teacher_spin_gap(eps), eps * (1 - eps))
        res = max(np.abs((newQ - Q) / (1 - newQ + 1e-3)).max(), np.abs(newq - q[1:-1]).max(initial=0))
        Q, q[1:-1] = newQ, newq
        if res < tol:
            break
    return dict(Q=Q, q=q, eps=eps, free_entropy=teacher_functional(alpha, Q, q, eps), residual=res,
                iterations=it, converged=bool(res < tol))


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    p.add_argument("scenario", choices=["random", "fluctuating", "teacher", "sk"])
    p.add_argument("L", type=int)
    p.add_argument("alpha", type=float)
    p.add_argument("k", type=int)
    p.add_argument("--tol", type=float, help="largest change in one sweep (default 1e-7; teacher 1e-12)")
    p.add_argument("--limit", type=int, default=5000, help="most sweeps (not teacher)")
    p.add_argument("--m1", type=float, help="geometric breakpoints from this m_1 (default: m_i = i/(k+1))")
    p.add_argument("--kappa", type=float, default=0.0, help="margin (random, L = 1 only)")
    p.add_argument("--slope", type=float, default=1.0, help="slope of the fluctuating input overlap")
    p.add_argument("--fine", type=float, default=1.0, help="grid refinement factor")
    p.add_argument("--informed", action="store_true", help="teacher: start from the teacher itself")
    p.add_argument("--levels", action="store_true", help="print every level, not only the top one")
    a = p.parse_args()
    if a.L < 1 or a.k < 0 or not 0 < a.alpha < np.inf or a.limit < 1 or (a.m1 is not None and not 0 < a.m1 < 1):
        p.error("need L >= 1, alpha > 0, k >= 0, limit >= 1 and 0 < m1 < 1")
    if a.kappa and (a.L, a.scenario) != (1, "random"):
        p.error("--kappa needs scenario random and L = 1")
    m, began = breakpoints(a.k, a.m1), time.perf_counter()
    try:
        if a.scenario == "teacher":
            r = solve_teacher(a.L, a.alpha, a.informed, a.tol or 1e-12)
        elif a.scenario == "sk":
            r = solve_sk(a.alpha, m, a.tol or 1e-7, a.limit, a.fine)
        else:
            q_in = np.minimum(a.slope * (m[:-1] + m[1:]) / 2, 1) if a.scenario == "fluctuating" else 1.0
            r = Network(a.L, a.alpha, m, q_in, kappa=a.kappa, fine=a.fine).solve(a.tol or 1e-7, a.limit)
    except ArithmeticError as err:
        p.exit(1, f"{err}\n")
    out = dict(scenario=a.scenario, L=a.L, alpha=a.alpha, k=a.k, seconds=time.perf_counter() - began)
    out.update({key: v for key, v in r.items() if np.ndim(v) == 0})
    for key in ("Q", "q"):  # Q is listed for layers 1..L, q for layers 0..L
        if key in r:
            out[key + "_EA"] = r[key].reshape(len(r[key]), -1)[:, -1].tolist()
            if a.levels:
                out[key], out["m"] = r[key].tolist(), m.tolist()
    print(json.dumps(out))
    p.exit(0 if r["converged"] else 1)


if __name__ == "__main__":
    main()
