#!/usr/bin/env python3
"""NumPy and pandas baseline: read a comma-separated table of numbers without a header.

    python read_table.py table.csv

Prints JSON. "seconds" is the time of pandas.read_csv, and "numpy" that of numpy.loadtxt.
"checksum" adds up the bits of NumPy's numbers, each times its position from 1, modulo 2^64;
pandas' default parser does not round correctly, so its last bits may differ.
"""
import json
import sys
import time

import numpy as np
import pandas as pd  # type: ignore[import-untyped]


def main() -> None:
    start = time.perf_counter()
    table = np.loadtxt(sys.argv[1], delimiter=",")
    middle = time.perf_counter()
    pd.read_csv(sys.argv[1], header=None, dtype=np.float64, na_filter=False).to_numpy()
    seconds = time.perf_counter() - middle
    positions = np.arange(1, table.size + 1, dtype=np.uint64)
    checksum = int(table.ravel().view(np.uint64) @ positions)
    print(json.dumps({"seconds": seconds, "numpy": middle - start, "checksum": checksum}))


if __name__ == "__main__":
    main()
