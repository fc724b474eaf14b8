#!/usr/bin/env python3
"""PyTorch baseline: one step of Euclidean attention in float64.

    python attention_torch.py patterns.npy queries.npy output.npy --beta 0.5

Times the fused scaled_dot_product_attention and explicit products in batches, and reports the faster.
Prints JSON. "seconds" excludes reading and writing the files.
"""
import argparse
import json
import time

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

BATCH_SIZE = 256  # queries per explicit product


def attend_fused(keys: torch.Tensor, queries: torch.Tensor, beta: float) -> torch.Tensor:
    bias, batched_keys = -0.5 * beta * keys.square().sum(dim=1), keys[None, None]
    return scaled_dot_product_attention(queries[None, None], batched_keys, batched_keys, bias[None], scale=beta)[0, 0]


def attend_in_batches(keys: torch.Tensor, queries: torch.Tensor, beta: float) -> torch.Tensor:
    bias = -0.5 * beta * keys.square().sum(dim=1)
    return torch.cat([torch.addmm(bias, batch, keys.T, alpha=beta).softmax(dim=1) @ keys for batch in queries.split(BATCH_SIZE)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", help=".npy file, one pattern per row")
    parser.add_argument("queries", help=".npy file, one query per row")
    parser.add_argument("output", help=".npy file to write the results to")
    parser.add_argument("--beta", type=float, required=True, help="inverse temperature")
    args = parser.parse_args()
    torch.set_flush_denormal(True)
    keys, queries = torch.from_numpy(np.load(args.patterns)), torch.from_numpy(np.load(args.queries))
    durations = []
    for attend in (attend_fused, attend_in_batches):
        start_time = time.perf_counter()
        output = attend(keys, queries, args.beta)
        durations.append(time.perf_counter() - start_time)
    np.save(args.output, output.numpy())
    print(json.dumps({"seconds": min(durations)}))


if __name__ == "__main__":
    main()
