"""PLS discriminant analysis."""

from functools import partial

from matplotlib import pyplot
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import mpda_py as port
from omiclass import PLSDAClassifier
from scripts.benchmark.workload import Workload, expression

mpda = partial(Workload, r_prepare="library(mpda)")


def samples(size, classes=2, variables=20_000, small=(40, 1005)):
    n, variables = {"small": small, "goal": (200, variables), "large": (200, 10 * variables)}[size]
    X, y = expression(variables, n, classes)
    return {"y": y, "X": X.T}


def extreme(size, shape, grows):
    """Data that are very tall or very wide at the large size, where memory is measured."""
    shape = list(shape)
    shape[grows] //= {"small": 500, "goal": 10, "large": 1}[size]
    X, y = expression(shape[1], shape[0])
    return {"y": y, "X": X.T}


five = partial(samples, classes=5, small=(100, 1005))
three = partial(samples, classes=3, variables=2000, small=(28, 30))


def scikit_learn(y, X):
    scores = PLSRegression(10, scale=False).fit(X.to_numpy(), y == "c1").x_scores_
    return [LinearDiscriminantAnalysis().fit(scores[:, : a + 1], y) for a in range(10)]


def ikpls_folds(y, X):
    from ikpls.numpy import PLS

    values, response = X.to_numpy(), (y == "c1").to_numpy(dtype=float)
    folds = response.argsort(kind="stable").argsort() % 10
    for fold in range(10):
        model = PLS(algorithm=1, scale_X=False, scale_Y=False)
        model.fit(values[folds != fold], response[folds != fold], 10)
        model.predict(values[folds == fold])


def dimension_and_fit(y, X):
    return port.pda(y, X, max_dim=port.pdaDim(y, X, max_dim=10).Dimension)


def draw(plot, model):
    figure = plot(model)
    figure.canvas.draw()
    pyplot.close(figure)


def of_model(name, call, r, many=False):
    """A row for a function of a fitted model."""
    fit, data, max_dim = ("mpda", five, 5) if many else ("pda", samples, 10)
    return Workload(
        name,
        data,
        lambda y, X, model: call(model, X),
        prepare=lambda y, X: {"model": getattr(port, fit)(y, X, max_dim=max_dim)},
        r=r,
        r_prepare=f"library(mpda); capture.output(m <- {fit}(y, X, max.dim = {max_dim})) -> log",
        seconds=0.3 if "plot" in name else None,
    )


WORKLOADS = [
    mpda(
        "`pda`, 200 x 20,000, 10 dimensions",
        samples,
        partial(port.pda, max_dim=10),
        r="pda(y, X, max.dim = 10)",
        peer=scikit_learn,
        peer_name="scikit-learn PLS + LDA",
        times_peer=2,
    ),
    mpda(
        "`pdaDim`, 200 x 20,000, 10 dimensions, 10 folds",
        samples,
        partial(port.pdaDim, max_dim=10),
        r="pdaDim(y, X, max.dim = 10)",
        peer=ikpls_folds,
        peer_name="ikpls, refitted per fold",
        times_peer=7,
    ),
    mpda(
        "`mpda`, 200 x 20,000, 5 classes, 5 dimensions",
        five,
        partial(port.mpda, max_dim=5),
        r="mpda(y, X, max.dim = 5)",
    ),
    mpda(
        "`eliminator`, 200 x 5000, 5 dimensions",
        partial(samples, variables=5000),
        partial(port.eliminator, max_dim=5),
        r="eliminator(y, X, max.dim = 5)",
    ),
    mpda(
        "`mEliminator`, 200 x 2000, 3 classes, 5 dimensions",
        three,
        partial(port.mEliminator, max_dim=5),
        r="mEliminator(y, X, max.dim = 5)",
    ),
    # R fails on these two with its default dimensions.
    mpda(
        "`pdaDim`, defaults, 5000 x 50 (large: 50,000 x 50)",
        partial(extreme, shape=(50_000, 50), grows=0),
        port.pdaDim,
    ),
    mpda(
        "`pdaDim`, defaults, 100 x 50,000 (large: 100 x 500,000)",
        partial(extreme, shape=(100, 500_000), grows=1),
        port.pdaDim,
    ),
    of_model("`predict_pda`, 200 x 20,000", port.predict_pda, "predict(m, X)"),
    of_model("`predict_mpda`, 5 classes", port.predict_mpda, "predict(m, X)", many=True),
    of_model("`vipCriterion`", lambda m, X: port.vipCriterion(m.PLS, 5), "vipCriterion(m$PLS, 5)"),
    of_model("`summary_pda`", lambda m, X: port.summary_pda(m), "summary(m)"),
    of_model("`summary_mpda`", lambda m, X: port.summary_mpda(m), "summary(m)", many=True),
    of_model("`plot_pda`", lambda m, X: draw(port.plot_pda, m), "plot(m)"),
    of_model("`plot_mpda`", lambda m, X: draw(port.plot_mpda, m), "plot(m)", many=True),
    Workload(
        "`PLSDAClassifier.fit`, 200 x 20,000, 2 classes",
        samples,
        lambda y, X: PLSDAClassifier(10).fit(X, y),
        peer=dimension_and_fit,
        peer_name="`pdaDim` + `pda`",
        times_peer=1 / 4,
    ),
    Workload(
        "`PLSDAClassifier.fit`, 200 x 20,000, 5 classes",
        five,
        lambda y, X: PLSDAClassifier(5).fit(X, y),
        peer=partial(port.mpda, max_dim=5),
        peer_name="`mpda`",
        times_peer=1 / 4,
    ),
    Workload(
        "`PLSDAClassifier.predict`, 200 x 20,000, 5 classes",
        five,
        lambda y, X, model: model.predict(X),
        prepare=lambda y, X: {"model": PLSDAClassifier(5).fit(X, y)},
    ),
]
