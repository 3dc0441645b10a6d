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
    "Adaptation": "omiclass.estimators.pipeline.calibration:Adaptation",
    "Calibration": "omiclass.estimators.pipeline.calibration:Calibration",
    "Centroids": "omiclass.estimators.pipeline.format_1:Remoteness",
    "Clustering": "omiclass.phenotypes.gibbs:Clustering",
    "Comparison": "omiclass.evaluation.results:Comparison",
    "Contrast": "omiclass.estimators.lps.signatures:Contrast",
    "Correlations": "omiclass.estimators.ccm:Correlations",
    "Dual": "omiclass.estimators.plsda.models:Dual",
    "Evaluation": "omiclass.evaluation.results:Evaluation",
    "Features": "omiclass.core.features:Features",
    "Holdout": "omiclass.evaluation.holdout:Holdout",
    "Linear": "omiclass.estimators.auto.linear:Linear",
    "PairModels": "omiclass.estimators.plsda.models:PairModels",
    "Panel": "omiclass.estimators.auto.panel:Panel",
    "PeakBins": "omiclass.core.spectra:PeakBins",
    "PeakFinder": "ppc_py._workflow.peak_finder:PeakFinder",
    "PeakRule": "omiclass.estimators.ppc.peaks:PeakRule",
    "PeakSites": "omiclass.estimators.ppc.peaks:PeakSites",
    "Pipeline": "omiclass.estimators.pipeline.fitted:Pipeline",
    "Preparation": "omiclass.core.preparation:Preparation",
    "Preprocessing": "rbase_py.plumbing.spectra.preprocessing:Preprocessing",
    "Primal": "omiclass.estimators.plsda.models:Primal",
    "RandomStream": "rbase_py.semantics.random:RandomStream",
    "ReferenceSpectra": "omiclass.estimators.pipeline.format_1:ReferenceSpectra",
    "Scale": "omiclass.core.scale:Scale",
    "Signature": "lps_py._kernels.scores:Signature",
    "Signatures": "omiclass.estimators.lps.signatures:Signatures",
    "Spectra": "omiclass.estimators.pipeline.spectra:Spectra",
    "SpectrumStep": "omiclass.core.spectra:SpectrumStep",
    "Transfer": "omiclass.estimators.pipeline.fitted:Transfer",
    "Typicality": "omiclass.estimators.pipeline.distance:Typicality",
    "Undetected": "omiclass.core.features:Undetected",
    "ValueChecks": "omiclass.core.values:ValueChecks",
    "Validation": "omiclass.estimators.pipeline.calibration:HeldOutSummary",
    "_Contrast": "omiclass.estimators.migrations:PickledContrast",
}
"""Today's class for each stored name."""
_MERGED = {"MeanSpectrum": "ReferenceSpectra", "SiteMeans": "Centroids"} | dict.fromkeys(
    ["Fitted", "FittedOnSpectra", "FittedWithTransfer", "PeakFitted"], "Pipeline"
)
"""Names that only old pickles use. Their fields wait in these classes until they are migrated."""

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
    return resolve_name(CLASSES.get(_MERGED.get(name, name), f"{package}:{name}"))


def stored_name(kind: type) -> str:
    """The stored name of one of the `CLASSES`."""
    return {home: name for name, home in CLASSES.items()}[f"{kind.__module__}:{kind.__name__}"]


def blank(name: str) -> object:
    """An instance for a pickle to fill. Pickles name this function, so it must not move."""
    return object.__new__(stored_class(name))


class OldModules(MetaPathFinder, Loader):
    """Lets an old pickle find its classes. Python asks it last, when no real module was found."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        for package, modules in _OLD_MODULES.items():
            if name.removeprefix(f"{package}.") in modules.split() and name.startswith(package):
                return ModuleSpec(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        vars(module)["__getattr__"] = lambda name: stored_class(name, package)
