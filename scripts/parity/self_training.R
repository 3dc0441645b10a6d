# PRPS and PS self-training, each followed by its extension to a second batch.
source("scripts/parity/harness.R")

# The package's own functions, with some of the base functions that they call replaced.
# Garbage collection and drawing are always off: they compute nothing, and take most of the time.
variant <- function(...) {
  skip <- function(...) NULL
  space <- list2env(list(gc = skip, hist = skip, curve = skip, ...), parent = asNamespace("PRPS"))
  for (name in ls(asNamespace("PRPS"))) {
    space[[name]] <- `environment<-`(get(name, asNamespace("PRPS")), space)
  }
  space
}
original <- variant()
# With PRPS-7 repaired, and nothing else: the stable groups' means and sds skip NA.
repaired <- variant(
  rowMeans = function(x, ...) base::rowMeans(x, na.rm = TRUE),
  sd = function(x, ...) stats::sd(x, na.rm = TRUE)
)

self_train <- function(family, newdat, weights, batch, r_quirks = FALSE, ...) {
  space <- if (family == "PRPS" && !r_quirks) repaired else original
  options <- list(...)
  fit <- space[[paste0(family, "stableSLwithWeights")]](newdat, weights, ...)
  extend <- original[[paste0(family, "SLextension")]]
  shared <- options[names(options) %in% names(formals(extend))]
  extension <- tryCatch(do.call(extend, c(list(fit, batch), shared)), error = function(e) NULL)
  list(fit = fit, extension = extension)
}

# A cohort and a second batch with two hidden groups, and weights that point roughly their way.
cohort <- function(genes, n, share = 0.5, effect = 3, scale = 1, offset = 0, digits = 3,
                   gaps = 0, constant = 0, batch = 8) {
  high <- c(sample(seq_len(n) <= share * n), seq_len(batch) %% 2 == 0)
  direction <- sample(c(-1, 1), genes, replace = TRUE) * runif(genes, 0.5, 1.5)
  x <- simulate_expression(genes, high, effect = 0) + effect * outer(direction, high)
  x <- round(x, digits)
  x[sample.int(genes, constant), ] <- 1
  x[runif(length(x)) < gaps] <- NA
  x <- x * scale + offset
  weights <- setNames(round(3 * direction + rnorm(genes), 2), rownames(x))
  list(newdat = x[, seq_len(n)], weights = sample(weights), batch = x[, -seq_len(n)])
}

run <- function(name, family, data, ...) {
  do.call(case, c(list(paste(family, name), "self_train", family = family), data, list(...)))
}

stored <- function() {
  set.seed(1)
  plain <- cohort(12, 50)
  gaps <- cohort(14, 44, gaps = 0.02)
  others <- plain
  others$weights <- c(absent = 2, replace(plain$weights[-3], 1, 0))
  others$newdat <- as.data.frame(plain$newdat)
  reversed <- replace(plain, "weights", list(-plain$weights))
  data <- list(
    "defaults" = plain, "gaps" = gaps, "absent, unused and zero weights" = others,
    "reversed weights" = reversed,
    "unbalanced" = cohort(15, 70, share = 0.3), "weak groups" = cohort(20, 60, effect = 1.2),
    "large unit" = cohort(10, 45, scale = 500, offset = 2000),
    "small unit" = cohort(10, 45, scale = 0.05), "constant row" = cohort(10, 48, constant = 1),
    # With 41 or 61 samples, each quantile falls on a value or within rounding of it.
    "quantiles on values" = cohort(25, 41, effect = 1.5, digits = 6),
    "quantiles on values, weak groups" = cohort(25, 61, effect = 1, digits = 6)
  )
  small <- cohort(20, 14, effect = 1.5)
  ties <- cohort(15, 60, digits = 0, effect = 2.5)
  for (family in c("PRPS", "PS")) {
    for (name in names(data)) run(name, family, data[[name]])
    run("median imputed", family, gaps, imputeNA = TRUE)
    run("mean imputed", family, gaps, imputeNA = TRUE, imputeValue = "mean")
    run("even count of ratios", family, plain, ratioRange = c(0.2, 0.7), stepby = 0.1)
    run("step past the range", family, plain, ratioRange = c(0.25, 0.8), stepby = 0.15)
    run("small cohort", family, small, ratioRange = c(0.3, 0.7))
    run("ties", family, ties, ratioRange = c(0.3, 0.7))
    run("cut 0.6", family, data[["weak groups"]], classProbCut = 0.6)
  }
  run("labels", "PRPS", plain, PRPShighGroup = "ABC", PRPSlowGroup = "GCB")
  run("labels", "PS", plain, PShighGroup = "ABC", PSlowGroup = "GCB")
  run("gaps, r_quirks", "PRPS", gaps, r_quirks = TRUE)
  run("standardised", "PRPS", data[["quantiles on values"]], standardization = TRUE)
  run("standardised, gaps", "PRPS", gaps, standardization = TRUE)
  # On these draws of pure noise, the mixture's class 1 ends with the larger mean.
  for (seed in c(494, 690)) {
    set.seed(seed)
    x <- matrix(round(rt(150, 3), 2), 5, dimnames = list(paste0("g", 1:5), paste0("s", 1:30)))
    weights <- setNames(round(rnorm(5), 1) + 0.05, rownames(x))
    run(paste("high and low swap", seed), "PRPS", list(newdat = x, weights = weights, batch = x),
        ratioRange = c(0.45, 0.55), stepby = 0.1, classProbCut = 0.6)
  }
  # At ratio 0.1, ties leave only g1 and g5 usable, and six samples lack both.
  set.seed(2)
  sparse <- cohort(4, 40, effect = 4)
  sparse$newdat[-1, ] <- t(apply(sparse$newdat[-1, ], 1, function(x) {
    pmin(pmax(x, quantile(x, 0.15)), quantile(x, 0.85))
  }))
  sparse$newdat <- rbind(sparse$newdat, g5 = sparse$newdat[1, ] + round(rnorm(40), 2))
  sparse$batch <- rbind(sparse$batch, g5 = sparse$batch[1, ])
  sparse$weights["g5"] <- sparse$weights["g1"]
  sparse$newdat[c("g1", "g5"), 1:6] <- NA
  run("samples without a score at one ratio", "PRPS", sparse, ratioRange = c(0.1, 0.9), stepby = 0.2)
}

# Cases in which R is wrong, each named after the row that must excuse it.
excused <- function() {
  set.seed(1)
  empty <- weak <- cohort(8, 30, effect = 1.5, batch = 4)
  empty$batch[, 2] <- NA
  run("PRPS-4", "PRPS", empty, ratioRange = c(0.4, 0.6))
  run("PRPS-8", "PS", weak, ratioRange = c(0.4, 0.6), classProbCut = 1)
}

random <- function() {
  family <- pick("PRPS", "PS")
  n <- pick(sample(40:80, 1), sample(40:80, 1), sample(14:39, 1))
  data <- cohort(
    sample(5:20, 1), n, share = runif(1, 0.15, 0.85), effect = runif(1, 0.3, 4),
    scale = pick(1, 1, 0.1, 300), offset = pick(0, 0, 10, -1000), digits = pick(12, 12, 12, 3, 3, 1, 1, 0),
    gaps = pick(0, 0, 0.01, 0.03), constant = pick(0, 0, 0, 1), batch = sample(4:12, 1)
  )
  options <- list(
    classProbCut = pick(0.9, 0.9, 0.8, 0.6, 0.99), imputeNA = pick(FALSE, FALSE, TRUE),
    imputeValue = pick("median", "mean"), stepby = pick(0.05, 0.1, 0.1, 0.13)
  )
  # Under 40 samples, PRPS does not return on its default ratios (PRPS-16).
  if (n < 40 || runif(1) < 0.5) options$ratioRange <- pick(c(0.15, 0.85), c(0.3, 0.7), c(0.4, 0.6))
  if (family == "PRPS") {
    options <- c(options, standardization = pick(FALSE, TRUE), r_quirks = pick(FALSE, TRUE))
  }
  if (packageVersion("PRPS") < "1.1.0") options$stepby <- NULL
  do.call(run, c(list("random", family, data), options))
}

# PRPS 1.0.0 puts no floor under the tail probabilities.
older <- function() {
  set.seed(1)
  apart <- cohort(10, 44, effect = 7, gaps = 0.01)
  run("groups far apart", "PRPS", apart, r_quirks = TRUE)
  run("groups far apart, standardised", "PRPS", apart, standardization = TRUE)
  run("groups far apart", "PS", apart)
}

run_suite("self_training", c("PRPS", "mclust"), stored, random, seconds = 15, older = older)
if (!length(commandArgs(trailingOnly = TRUE))) {
  suite$inputs <- NULL
  run_suite("excused/self_training", c("PRPS", "mclust"), excused)
}
