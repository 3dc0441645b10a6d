"""`AutoClassifier` on sparse single cells, against CellTypist, which needs scikit-learn 1.7."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from omiclass import AutoClassifier
from scripts.benchmark.workload import Size, Workload, counts

_GENES, _CLASSES = 12_000, 12


def _cells(genes: int, cells: int) -> dict[str, Any]:
    """The counts, and for CellTypist their logs per 10,000, which it asks for."""
    from anndata import AnnData

    values, y = counts(genes, cells, _CLASSES)
    logs = csr_matrix(values * (1e4 / values.sum(axis=1))[:, None]).log1p()
    names = {"var": pd.DataFrame(index=[f"g{i}" for i in range(genes)])}
    return {"x": AnnData(values, **names), "logs": AnnData(logs, **names), "y": y}


def _cohort(size: Size) -> dict[str, Any]:
    return _cells(*{"small": (2000, 120), "goal": (_GENES, 4000), "large": (_GENES, 40_000)}[size])


def _train_peer(logs: Any, y: np.ndarray, **_: Any) -> Any:
    import celltypist

    return celltypist.train(logs, y)


def _trained(size: Size) -> dict[str, Any]:
    genes, train, new = (2000, 120, 120) if size == "small" else (_GENES, 4000, 20_000)
    x, logs, y = _cells(genes, train + new).values()
    return {
        "model": AutoClassifier().fit(x[:train].copy(), y[:train]),
        "peer": _train_peer(logs[:train].copy(), y[:train]),
        "new": x[train:].copy(),
        "logs": logs[train:].copy(),
    }


def _call_peer(peer: Any, logs: Any, **_: Any) -> Any:
    import celltypist

    return celltypist.annotate(logs, peer)


WORKLOADS = [
    Workload(
        "`AutoClassifier.fit`, 4000 sparse cells x 12,000 genes, 12 classes",
        _cohort,
        lambda x, y, **_: AutoClassifier().fit(x, y),
        peer=_train_peer,
        peer_name="`celltypist.train`",
        times_peer=3,
        grows=False,
    ),
    Workload(
        "`AutoClassifier.calls`, 20,000 such cells",
        _trained,
        lambda model, new, **_: model.calls(new),
        peer=_call_peer,
        peer_name="`celltypist.annotate`",
        times_peer=5,
        grows=False,
    ),
]
