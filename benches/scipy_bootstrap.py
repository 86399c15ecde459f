"""The peer of `baseline check`: scipy's bootstrap of the change in p95 between two JSON lists."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

Frames = NDArray[np.float64]


def change(base: Frames, new: Frames, axis: int = -1) -> Frames:
    ratio = np.percentile(new, 95, axis=axis) / np.percentile(base, 95, axis=axis)
    return np.asarray(ratio - 1, dtype=np.float64)


def main() -> None:
    base, new = (np.array(json.loads(Path(name).read_text())) for name in sys.argv[1:])
    # The percentile method is scipy's quickest. Its default would add a jackknife of every frame.
    result = bootstrap(
        (base, new), change, n_resamples=400, method="percentile", vectorized=True, rng=0
    )
    print(result.confidence_interval)


if __name__ == "__main__":
    main()
