# ppc from spectra to false discovery rates, in one random stream. ppc.py has the twins.
source("scripts/parity/harness.R")

# R corrupts a tree whose first merge is at the far left (PPC-2), and every later step with it.
# Such positions are clustered behind a distant one, which joins last and is then taken out again.
cluster <- ppc:::hclust.1d
assignInNamespace("hclust.1d", ns = "ppc", function(x, ...) {
  tree <- cluster(x, ...)
  if (!isTRUE(tree$merge[1] == -1)) return(tree)
  shielded <- cluster(c(x[1] - 1000, x), ...)
  merge <- head(shielded$merge, -1)
  list(merge = merge + (merge < 0), height = head(shielded$height, -1), order = tree$order)
})

# The next uniform, which shows where the stream stands. It is not used up.
peek <- function() {
  state <- .Random.seed
  on.exit(assign(".Random.seed", state, globalenv()))
  runif(1)
}

draws <- function(seed, sizes, skip) {
  set.seed(seed)
  list(uniforms = runif(700), indices = vapply(sizes, sample.int, 0, size = 1),
       permutation = sample.int(40), after.skip = {
         for (part in diff(unique(c(seq(0, skip, by = 1e6), skip)))) runif(part)
         runif(3)
       })
}

# Every step in turn. `new` holds peak lists to classify besides the training spectra.
pipeline <- function(data, parms, new, metric, summ, threshold, n.threshold, seed) {
  set.seed(seed)
  out <- list()
  stream <- NULL
  step <- function(name, value) {
    out[[name]] <<- value
    stream[name] <<- peek()
    value
  }
  if (is.null(data$peaklist)) {
    data$logmz <- log(data$mz)
    data <- step("ppc.subset.and.reshape", ppc.subset.and.reshape(data, parms))
    data$peaklist <- step("ppc.make.peaklist", ppc.make.peaklist(data, parms))
  } else {
    data <- step("ppc.subset.and.reshape.peakdata", ppc.subset.and.reshape.peakdata(data, parms))
  }
  sites <- step("ppc.make.centroid.list", ppc.make.centroid.list(data, parms))
  found <- step("ppc.predict.peaks", ppc.predict.peaks(sites, data))
  splits <- step("ppc.find.splits", ppc.find.splits(sites, found, data, parms))
  spectra <- c(data$peaklist, new)
  fit <- step("ppc.predict", ppc.predict(sites, splits, data$logmz, spectra, n.threshold,
                                         metric = metric, summ = summ))
  step("ppc.predict1", ppc.predict1(sites, splits, data$logmz, spectra, threshold, metric, summ))
  step("ppc.predict.peaks1", ppc.predict.peaks1(sites, data$logmz, spectra[[length(spectra)]]))
  if (n.threshold == 30) step("ppc.cv", ppc.cv(fit, data, parms))  # It fails on others (PPC-10).
  step("ppc.fdr", ppc.fdr(data, sites, found, splits, fit, parms))
  step("ppc.peak.summary", ppc.peak.summary(sites, found, data, parms, splits))
  c(out, list(stream = stream))
}

# The same on the spectra that omiclass ships, which are too large to store again.
real.pipeline <- function(mz, classes, ...) {
  table <- read.csv("omiclass/data/spectra.csv.gz", check.names = FALSE)
  xtr <- unname(t(table[-(1:2)])) + 0
  data <- list(mz = mz, xtr = xtr, ytr = classes, sample.labels = table$sample)
  pipeline(data, ...)[-1]
}

settings <- function(...) {
  modifyList(list(span = 0.02, smoothing.span = 0.2, stn = 1, minht = 0, peak.gap = 0.01,
                  recluster = FALSE, nsplits = 10, fix.at.one = FALSE, nperms = 3), list(...))
}

class_labels <- function(sizes, kind) {
  codes <- sample(rep(seq_along(sizes), sizes))
  switch(kind, text = c("b", "A", "c c", "a", "Z")[codes], numbers = c(3, 1, 2, 7, 5)[codes],
         factor = factor(letters[codes], rev(letters[seq_along(sizes)])))
}

# The m/z and height of each spectrum's peaks, around sites whose chances differ by class.
# All share one lowest peak, so that few studies need the repair of PPC-2.
true_peaks <- function(codes, n_sites, jitter, effect) {
  centres <- runif(n_sites, 1100, 1900)
  chances <- plogis(1 + effect * matrix(rnorm(n_sites * max(codes)), n_sites))
  lapply(codes, function(code) {
    seen <- union(1:4, which(runif(n_sites) < chances[, code]))
    rbind(cbind(centres[seen] * exp(rnorm(length(seen), 0, jitter)),
                1 + rexp(length(seen)) * 5 * chances[seen, code]), c(1057, 4))
  })
}

raw_data <- function(peaks, points = 300, grid = "even", digits = 2, scale = 1, offset = 0) {
  mz <- switch(grid, even = round(seq(1000, 2000, length.out = points), 2),
               log = 1000 * 2^seq(0, 1, length.out = points),
               uneven = round(1000 + cumsum(runif(points, 0.5, 1.5)) * 1000 / points, 3))
  xtr <- vapply(peaks, function(p) {
    bumps <- exp(-(outer(mz, p[, 1], "-") * points / 1500)^2) %*% p[, 2]
    round(3000 / mz + 3 * drop(bumps) + rnorm(points, 0, 0.3), digits) * scale + offset
  }, mz)
  list(mz = mz, xtr = xtr)
}

# Rounding m/z or its logarithm makes repeats and ties in distance.
listed <- function(peaks, rounding, digits) lapply(peaks, function(p) {
  position <- switch(rounding, none = log(p[, 1]), mz = log(round(p[, 1])),
                     log = round(log(p[, 1]) * 512) / 512)
  cbind(position, round(p[, 2], digits), deparse.level = 0)
})

peak_data <- function(peaks, rounding = "mz", digits = 1, grid = "own") {
  peaklist <- listed(peaks, rounding, digits)
  logmz <- switch(grid, own = do.call(rbind, peaklist)[, 1], coarse = log(seq(1000, 2000, by = 8)))
  list(mz = exp(logmz), logmz = logmz, peaklist = peaklist)
}

# One simulated study as a case. `make` turns true peaks into `data`, and gets the other arguments.
study <- function(name, sizes, make, ..., batches = 1, labels = "text", n_sites = 12,
                  jitter = 0.002, effect = 1.5, parms = settings(), metric = "binomial",
                  summ = "mean", n.threshold = 30) {
  ytr <- class_labels(sizes, labels)
  codes <- as.integer(factor(ytr))
  peaks <- true_peaks(c(rep(codes, batches), 1, 2), n_sites, jitter, effect)
  n <- length(ytr) * batches
  # R pairs batches by position (PPC-5), so they come in one of the two orders that it can read.
  at <- if (runif(1) < 0.5) seq_len(n) else order(rep(seq_along(ytr), batches))
  data <- c(make(peaks[at], ...), list(ytr = rep(ytr, batches)[at], sample.labels = paste0("s", at)))
  if (batches > 1) {
    data$batches <- paste0("b", seq_len(batches))
    data$batch.labels <- rep(data$batches, each = length(ytr))[at]
    data$patient.labels <- rep(paste0("p", sample(length(ytr))), batches)[at]
    parms <- modifyList(list(mz.min = 1000, mz.max = 2000), parms)
  }
  case(name, "pipeline", data = data, parms = parms,
       new = listed(tail(peaks, 2), pick("none", "mz", "log"), 1), metric = metric, summ = summ,
       threshold = runif(1, 0, 0.3), n.threshold = n.threshold, seed = sample.int(1e6, 1))
}

stored <- function() {
  set.seed(1)
  sizes <- c(1:20, 32767:32769, 65536:65537, 1e6, 2^31 - 1)
  for (seed in c(0, 1, -5, 2^31 - 1)) {
    case(paste("draws after seed", seed), "draws", seed = seed, sizes = sizes, skip = 1000)
  }
  case("a long skip", "draws", seed = 2, sizes = sizes, skip = 3e8 + 17)
  x <- round(rnorm(200), 1)
  for (span in c(0, 0.02, 0.025, 0.13, 0.5, 1)) {
    case(paste("local maxima, span", span), "ppc.peaks", x = x, span = span)
  }

  classes <- list(c(5, 5), c(3, 4, 6), c(3, 3, 3, 4), c(2, 3, 4, 3, 3), c(4, 9), c(4, 4, 4))
  rules <- expand.grid(metric = c("binomial", "euclidean", "absolute"), summ = c("mean", "median"),
                       stringsAsFactors = FALSE)
  for (i in 1:6) for (batches in 1:2) for (raw in c(TRUE, FALSE)) {
    sizes <- classes[[(i + batches + 3 * raw) %% 6 + 1]]
    name <- sprintf("%s, %d classes, %d batch(es), %s %s", if (raw) "raw" else "peak lists",
                    length(sizes), batches, rules$metric[i], rules$summ[i])
    shape <- if (raw) list(raw_data, grid = c("even", "log", "uneven")[i %% 3 + 1]) else
      list(peak_data, rounding = c("none", "mz", "log")[i %% 3 + 1])
    do.call(study, c(list(name, sizes), shape, rules[i, ], batches = batches,
                     labels = c("text", "numbers", "factor")[(i + batches) %% 3 + 1]))
  }
  study("ten folds", c(12, 23), peak_data)
  study("three batches", c(4, 4), peak_data, batches = 3)
  study("pure noise", c(6, 6, 6), peak_data, effect = 0, digits = 0, metric = "absolute")
  study("reclustered", c(5, 6), peak_data, n_sites = 30, jitter = 0.006,
        parms = settings(recluster = TRUE))
  study("only the cut 0", c(5, 4, 4), peak_data, parms = settings(fix.at.one = TRUE))
  study("one cut, five thresholds", c(5, 5), peak_data, parms = settings(nsplits = 1),
        n.threshold = 5)
  study("peaks off a coarse grid", c(5, 5), peak_data, grid = "coarse", rounding = "none")
  study("peaks on the limits", c(5, 5), peak_data, n_sites = 40,
        parms = settings(mz.min = 1200, mz.max = 1800, nperms = 20))
  study("raw limits and height rules", c(5, 5), raw_data, points = 501,
        parms = settings(mz.min = 1100, mz.max = 1900, stn = 1.5, minht = 6))
  study("whole counts with an offset", c(4, 4), raw_data, digits = 0, offset = 1e6)
  study("the narrowest background", c(4, 4), raw_data,
        parms = settings(smoothing.span = 0.001, stn = 1.2))
  study("one straight background", c(4, 4), raw_data, scale = 1e-6,
        parms = settings(smoothing.span = 1, stn = 1.1))
  study("a background of variable span", c(4, 4), raw_data,
        parms = settings(smoothing.span = 0, stn = 1.1))

  table <- read.csv("omiclass/data/spectra.csv.gz", check.names = FALSE)
  real <- function(name, classes, metric, ...) {
    case(name, "real.pipeline", mz = as.numeric(names(table)[-(1:2)]), classes = classes,
         parms = settings(smoothing.span = 0.05, peak.gap = 0.005, nperms = 20, ...), new = NULL,
         metric = metric, summ = "mean", threshold = 0.2, n.threshold = 30, seed = 1)
  }
  real("fiedler2009subset", table$class, "binomial", span = 0.005)
  real("fiedler2009subset, four groups", paste(table$class, substr(table$sample, 1, 1)),
       "euclidean", span = 0.003, stn = 1.2, mz.max = 6000, recluster = TRUE)
  # One spectrum has a local maximum of 4 on a background of exactly 4 (PPC-28).
  set.seed(1834)
  random()
  study("the closest pair at the far left", c(3, 3), n.threshold = 2, function(peaks) {
    peaks[[1]][nrow(peaks[[1]]), 1] <- 1057.0001
    peak_data(peaks, rounding = "none")
  })
}

random <- function() {
  if (runif(1) < 0.05) {
    x <- round(rnorm(sample(40:300, 1)), pick(0, 1, 8)) * pick(1, 1e-8, 1e8) + pick(0, 1e6)
    return(case("local maxima", "ppc.peaks", x = x, span = runif(1, 0.1, pick(0.15, 1))))
  }
  classes <- pick(2, 2, 3, 4, 5)
  sizes <- pick(rep(sample(2:5, 1), classes), sample(2:6, classes, TRUE), sample(2:12, 2))
  parms <- settings(span = pick(0.02, 0.04), smoothing.span = pick(0, 0.05, 0.3, runif(1)),
                    stn = pick(0, 1, 1.3), peak.gap = pick(0.004, 0.01, 2^-7, 0.03),
                    recluster = runif(1) < 0.25, nsplits = pick(1, 3, 10),
                    fix.at.one = runif(1) < 0.15, nperms = pick(1, 3),
                    mz.min = pick(NULL, 1050), mz.max = pick(NULL, 1950))
  shape <- if (runif(1) < 0.4) {
    list(raw_data, points = sample(250:400, 1), grid = pick("even", "log", "uneven"),
         digits = pick(0, 2), scale = pick(1, 1e-6, 1e6), offset = pick(0, 0, 100))
  } else {
    list(peak_data, rounding = pick("none", "mz", "log"), digits = pick(0, 1, 6),
         grid = pick("own", "own", "coarse"))
  }
  do.call(study, c(list("study", sizes), shape, list(
    batches = pick(1, 1, 1, 2, 3), labels = pick("text", "numbers", "factor"),
    n_sites = sample(6:20, 1), jitter = pick(0.0005, 0.002, 0.005), effect = pick(0, 1, 3),
    parms = parms, metric = pick("binomial", "euclidean", "absolute"),
    summ = pick("mean", "median"), n.threshold = pick(30, 30, 2, 7))))
}

# The sampler of R before 3.6 makes other folds, permutations and choices among ties.
older <- function() {
  set.seed(1)
  sizes <- c(1:20, 32767:32769, 65536:65537, 1e6, 2^31 - 1)
  for (seed in 1:2) case(paste("draws after seed", seed), "draws", seed = seed, sizes = sizes, skip = 1000)
  study("ten folds", c(12, 13), peak_data, labels = "numbers")
  study("three classes in English order", c(4, 5, 4), peak_data)
  study("pure noise, with many ties", c(4, 4, 4), peak_data, effect = 0, digits = 0, metric = "absolute")
  study("raw spectra in two batches", c(4, 4), raw_data, batches = 2, labels = "factor")
}

run_suite("ppc", c("ppc", "class"), stored, random, seconds = 30, older = older)
