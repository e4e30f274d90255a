"""The mean training IV over each public data set's numeric variables, with 6 monotonic bins of at
least 5%. Every tool's cuts are counted in the same way, with blanks apart. fastbinning 0.0.3
returns only one or two bins for most variables, here and in the timings above, whatever its largest
share is set to; why is not known.
"""

import numpy as np
from fastbinning import NumericalBinning

import scoredesk as sd
from tests.benchmarks.binning import USUAL, optimal_binning, with_cuts
from tests.benchmarks.holdout import TUNED_ON, load


def fastbinning_cuts(x, y):
    bins = NumericalBinning(6, 0.05, 1.0).fit(x, y.astype(np.int32))
    ends = [one.range[1] for one in bins if not one.is_missing][:-1]
    return np.nextafter(ends, np.inf)  # its intervals are (a, b]


def run():
    for name, recipe in TUNED_ON.items():
        frame, y, _ = load(*recipe)
        found = {}
        for _, column in frame.select_dtypes("number").items():
            x = column.to_numpy(dtype=float, na_value=np.nan)
            for binner in ("dp", "best-ks", "chi-merge"):
                binned = sd.bin_variable(x, y, binner=binner, **USUAL)
                found.setdefault(f"`{binner}`", []).append(binned.iv)
            peers = {
                "optbinning": optimal_binning(x, y, **USUAL).splits,
                "fastbinning": fastbinning_cuts(x, y),
            }
            for peer, cuts in peers.items():
                found.setdefault(peer, []).append(with_cuts(x, y, cuts).iv)
        beaten = sum(np.max(list(found.values()), axis=0) > np.add(found["`dp`"], 1e-9))
        means = {tool: f"{np.mean(ivs):.4f}" for tool, ivs in found.items()}
        yield {"Data": name, **means, "`dp` beaten": f"{beaten} of {len(found['`dp`'])}"}
