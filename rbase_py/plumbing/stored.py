"""The names under which classes are stored, in saved models and in pickles.

A class that a package exports is stored under its public name, and needs no entry here. When any
other stored class moves or is renamed, only its line in `CLASSES` changes. What becomes of the
fields of an old record is the job of `omiclass.estimators.migrations`.
"""

from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType

CLASSES = {
    "Clustering": "omiclass.phenotypes.gibbs:Clustering",
    "Comparison": "omiclass.evaluation.results:Comparison",
    "Evaluation": "omiclass.evaluation.results:Evaluation",
    "Holdout": "omiclass.evaluation.holdout:Holdout",
    "PeakBins": "omiclass.core.spectra:PeakBins",
    "PeakFinder": "ppc_py._workflow.peak_finder:PeakFinder",
    "Preprocessing": "rbase_py.plumbing.spectra.preprocessing:Preprocessing",
    "RandomStream": "rbase_py.semantics.random:RandomStream",
    "Scale": "omiclass.core.scale:Scale",
    "Signature": "lps_py._kernels.scores:Signature",
    "SpectrumStep": "omiclass.core.spectra:SpectrumStep",
}
"""Today's class for each stored name."""

_OLD_MODULES = {
    "lps_py": "_api _api.records _api.self_training _records _scores _self_training",
    "mpda_py": "_dimension _eliminator _lda _mpda _pda _predict",
    "ppc_py": "_api _cv _fdr _kernels _match _predict _read _sites _splits _train",
    "ppc_py._api": "cv fdr peak_finder predict read sites train",
    "ppc_py._kernels": "cuts match preprocessing",
    "rbase_py": "random",
    "omiclass": "evaluation.holdout evaluation.results spectra spectra.step spectra.transformer",
    "omiclass.estimators": "methods scores steps",
    "omiclass.estimators.auto": "classifier fitted linear spectra",
    "omiclass.estimators.methods": "correlations plsda_models ppc_fitted signatures",
    "omiclass.estimators.steps": "calibration distance features fitted scale",
}
"""The modules that the pickles of 0.1.0 and 0.2.0 name. One that still exists must still offer
its stored classes; the others are stood in for by `OldModules`."""


def stored_class(name: str, package: str = "omiclass") -> type:
    """Today's class for a stored name."""
    return resolve_name(CLASSES.get(name, f"{package}:{name}"))


class OldModules(MetaPathFinder, Loader):
    """Lets an old pickle find its classes. Python asks it last, when no real module was found."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:  # type: ignore[override]
        for package, modules in _OLD_MODULES.items():
            if name.removeprefix(f"{package}.") in modules.split() and name.startswith(package):
                return ModuleSpec(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        vars(module)["__getattr__"] = lambda name: stored_class(name, package)
