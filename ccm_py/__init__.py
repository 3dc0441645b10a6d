"""The correlation classification method: a port of the R package CCM 1.2.

CCM is by Garrett M. Dancik and Yuanbin Ru. Genes are in rows and samples in columns.
"""

from ccm_py._by_class import cor_by_class
from ccm_py._create import create_ccm
from ccm_py._plot import plot_ccm
from ccm_py._predict import predict_ccm

__all__ = ["cor_by_class", "create_ccm", "plot_ccm", "predict_ccm"]
