"""The peer of the network engine: the same views of a trace, computed with pandas.

    python network_baseline.py trace.csv

It prints JSON and draws nothing. The columns are start_ns, latency_us, bytes, src and dst.
An unknown size is held as -1.
"""
import json
import sys

import numpy as np
import pandas as pd

THROUGHPUT_WINDOW_NS = 1_000_000
IN_FLIGHT_WINDOW_NS = 100_000_000
SLOW_NS = 1_000_000


def read_csv(path):
    t = pd.read_csv(path, keep_default_na=False, na_values={"bytes": [""]}, dtype={
        "start_ns": "int64", "latency_us": "float64", "bytes": "float64", "src": str, "dst": str})
    return pd.DataFrame({"start": t.start_ns, "dur": (t.latency_us * 1000).round().astype("int64"),
                         "bytes": t.bytes.fillna(-1).astype("int64"), "src": t.src, "dst": t.dst})


def in_flight(start, end, window, n):
    """Highest number of open [start, end) intervals in each of n windows."""
    start, end = np.sort(start), np.sort(end)
    # The level only rises at a start, so a window peaks at its left edge or at a start.
    at = np.concatenate([np.arange(n) * window, start])
    level = np.searchsorted(start, at, "right") - np.searchsorted(end, at, "right")
    peak = np.zeros(n, "int64")
    np.maximum.at(peak, at // window, level)
    return peak


def window_bytes(start, dur, size, window, n):
    """Spread each transfer's bytes evenly over its lifetime; sum per window."""
    first, last = start // window, (start + np.maximum(dur, 1) - 1) // window
    one = first == last  # includes zero latency
    out = np.bincount(first[one], size[one], n).astype(float)
    start, dur, size, first, last = (x[~one] for x in (start, dur, size, first, last))
    rate = size / dur
    out += np.bincount(first, rate * ((first + 1) * window - start), n)
    out += np.bincount(last, rate * (start + dur - last * window), n)
    whole = np.bincount(first + 1, rate * window, n) - np.bincount(last, rate * window, n)
    covered = np.cumsum(np.bincount(first + 1, minlength=n) - np.bincount(last, minlength=n)) > 0
    return out + np.where(covered, np.cumsum(whole), 0)


def latency(dur):
    us = np.asarray(dur) / 1000
    p50, p99 = np.percentile(us, [50, 99], method="linear")
    return {"min": us.min(), "p50": p50, "p99": p99, "max": us.max(), "mean": us.mean()}


def analyse(t):
    start, dur, size = (t.start - t.start.min()).to_numpy(), t.dur.to_numpy(), t.bytes.to_numpy()
    end, known = start + dur, size >= 0
    last = (start + np.maximum(dur, 1) - 1).max()
    out = {"transfers": len(t), "total_bytes": size[known].sum(), "unknown_size": (~known).sum(),
           "zero_latency": (dur == 0).sum(), "loopback": (t.src == t.dst).sum(),
           "span_ns": end.max(), "latency_us": latency(dur)}

    w = IN_FLIGHT_WINDOW_NS
    n = last // w + 1
    out["peak_in_flight"] = in_flight(start, end, w, n).max()
    out["sizes"] = [{"bytes": b, "count": len(i), "latency_us": latency(dur[i]),
                     "peak_in_flight": in_flight(start[i], end[i], w, n).max()}
                    for b, i in sorted(t.groupby("bytes").indices.items())]

    w = THROUGHPUT_WINDOW_NS
    gbps = window_bytes(start[known], dur[known], size[known], w, last // w + 1) * 8 / w
    out["peak_gbps"], out["mean_gbps"] = gbps.max(), gbps.mean()

    totals = t.groupby(["src", "dst"]).size()
    slow = t[t.dur > SLOW_NS].groupby(["src", "dst"]).dur.agg(["size", "max"])
    out["long_tail"] = sorted(({"src": s, "dst": d, "count": c, "of": totals[s, d], "max_us": m / 1000}
                               for (s, d), c, m in slow.itertuples()), key=lambda r: -r["count"])
    return out


if __name__ == "__main__":
    print(json.dumps(analyse(read_csv(sys.argv[1])), indent=1, default=lambda x: x.item()))
