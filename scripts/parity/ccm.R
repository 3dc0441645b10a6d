source("scripts/parity/harness.R")

METHODS <- c("pearson", "spearman", "kendall")
USES <- c("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")

predict.ccm <- function(object, y, func = "mean", ...) {
  predict(structure(object, class = "CCM"), y, match.fun(func), ...)
}
plot.ccm <- function(x, y, index) {
  class(x) <- "CCM"
  list(values = plot(x, y, index, no.plot = TRUE), boxes = plot(x, y, index)$stats)
}
# What the manual promises with X.train: `cor` on each pair alone. R ignores `use` and Kendall there.
each.pair <- function(X.test, X.train, method, use) {
  apply(X.train, 2, function(train) apply(X.test, 2, cor, train, method = method, use = use))
}

stored <- function() {
  set.seed(1)
  y <- rep(c("b", "a", "c"), c(7, 3, 2))
  sets <- list(
    plain = simulate_expression(60, y),
    ties = simulate_expression(25, y, digits = 0, constant = 2),
    offset = simulate_expression(40, y, offset = 1e6),
    tiny = simulate_expression(30, y, scale = 1e-9),
    "few genes" = simulate_expression(3, y),
    gaps = simulate_expression(50, y, gaps = 0.03),
    "gaps, ties and offset" = simulate_expression(40, y, digits = 0, gaps = 0.02, offset = 1e6)
  )
  for (name in names(sets)) for (method in METHODS) {
    x <- sets[[name]]
    what <- paste(name, method, sep = ", ")
    for (use in if (anyNA(x)) setdiff(USES, "all.obs") else USES[1:2]) {
      case(paste("within", what, use), "create.CCM", X.test = x, method = method, use = use)
    }
    case(paste("by class", what), "cor.by.class", x = x, y = y, method = method)
    for (use in USES[c(1, 5)]) {
      case(paste("each pair", what, use), "each.pair",
           X.test = x[, 1:5], X.train = x[, 6:12], method = method, use = use)
    }
    if (method == "kendall") next
    case(paste("between", what), "create.CCM",
         X.test = x[sample(nrow(x)), 1:5], X.train = x[, 6:12], method = method)
    case(paste("extra test genes", what), "create.CCM",
         X.test = x[, 1:5], X.train = x[-2, 6:12], method = method, verbose = 0)
  }

  awkward <- simulate_expression(12, y, gaps = 0.4)
  awkward[, 1] <- 0.1
  awkward[, 2] <- NA
  awkward[3, 3] <- Inf
  awkward[, 4] <- c(1e9, awkward[-1, 4])
  awkward[, 5] <- awkward[, 5] * 1e150
  long <- simulate_expression(2500, 1:3, digits = 1, gaps = 0.01)
  for (method in METHODS) {
    case(paste("awkward samples", method), "create.CCM", X.test = awkward, method = method, use = "pair")
    case(paste("no complete gene", method), "create.CCM", X.test = awkward, method = method, use = "na.or")
    case(paste("many genes", method), "create.CCM", X.test = long, method = method, use = "pair")
    case(paste("many complete genes", method), "create.CCM", X.test = long, method = method, use = "comp")
  }
  twice <- `rownames<-`(sets$plain, rep(paste0("g", 1:30), 2))
  case("repeated names", "create.CCM", X.test = twice[, 1:5], X.train = twice[, 6:12])
  case("no names, abbreviations", "create.CCM", X.test = unname(sets$ties), method = "s", use = "e")

  K <- cor(sets$plain)
  diag(K) <- NA
  labels <- list(
    text = y, numbers = rep(c(10, 2, 2.5), 4), logical = y == "b",
    factor = factor(y, c("c", "b", "a")), missing = replace(y, c(1, 4), NA)
  )
  for (kind in names(labels)) {
    for (func in c("mean", "median", "max", "min", "sum")) for (scores in c(FALSE, TRUE)) {
      case(paste("predict", kind, func, scores), "predict.ccm",
           object = K, y = labels[[kind]], func = func, ret.scores = scores)
    }
    case(paste("plot", kind), "plot.ccm", x = K, y = labels[[kind]], index = 3)
    case(paste("by class", kind), "cor.by.class", x = sets$plain, y = labels[[kind]])
  }
  for (trim in c(0.2, 0.5)) {
    case(paste("trim", trim), "predict.ccm", object = K, y = y, ret.scores = TRUE, trim = trim)
  }
  coarse <- matrix(sample(1:4, 1200, replace = TRUE) / 10, 100)
  for (func in c("mean", "median", "sum")) {
    case(paste("tied scores", func), "predict.ccm", object = coarse, y = rep(1:3, 4), func = func)
  }
}

random <- function() {
  n <- sample(6:30, 1)
  codes <- sample(sample(2:4, 1), n, replace = TRUE)
  if (runif(1) < 0.3) codes[seq_len(n / 2)] <- 1
  y <- pick(c("b", "A", "a", "_x")[codes], c(10, 2, -1, 2.5)[codes], codes > 1,
            factor(letters[codes], rev(letters[sort(unique(codes))])))
  if (runif(1) < 0.2) y[sample(n, 1)] <- NA
  genes <- pick(sample(3:10, 1), sample(11:200, 1), sample(11:200, 1), sample(1100:1500, 1))
  scale <- 10^pick(0, runif(1, -8, 8))
  x <- simulate_expression(genes, codes, scale = scale, offset = scale * pick(0, 0, 10, 1e6),
                           digits = pick(NULL, NULL, 0, 1), gaps = pick(0, 0, 0, 0.01, 0.2),
                           constant = pick(0, 0, 2))
  if (runif(1) < 0.1) x[, sample(n, 1)] <- x[1, 1]
  method <- sample(if (genes > 200) METHODS[1:2] else METHODS, 1)
  use <- sample(USES, 1, prob = c(3, 0.5, 2, 1, 4))
  test <- sample(n, 3)
  K <- round(suppressWarnings(cor(x, use = "pairwise")), pick(17, 17, 2, 1))
  if (runif(1) < 0.5) diag(K) <- NA
  pick(
    case("within", "create.CCM", X.test = x, method = method, use = use),
    case("between", "create.CCM", X.test = x[sample(genes), test],
         X.train = x[sample(genes, genes - pick(0, 1)), -test], method = sample(METHODS[1:2], 1)),
    case("each pair", "each.pair", X.test = x[, test], X.train = x[, -test], method = method,
         use = sample(USES[c(1, 4, 5)], 1)),
    case("by class", "cor.by.class", x = x, y = y, method = method, use = pick("everything", use)),
    case("predict", "predict.ccm", object = K, y = y, ret.scores = pick(FALSE, TRUE),
         func = pick("mean", "mean", "median", "max", "min", "sum")),
    case("plot", "plot.ccm", x = K, y = y, index = test[1])
  )
}

# Cases in which R is wrong, on which the tests try the excuses. The name ends with the row.
excused <- function() {
  set.seed(1)
  y <- rep(c("b", "a", "c"), c(4, 4, 1))
  K <- cor(simulate_expression(30, y))
  diag(K) <- NA
  for (scores in c(FALSE, TRUE)) {
    case(paste("scores", scores, "CCM-7"), "predict.ccm", object = K, y = y, func = "min",
         ret.scores = scores)
  }
}

# Labels that English sorts otherwise than C does. Scores tie, so the order decides calls too.
older <- function() {
  set.seed(1)
  labels <- list(
    case = c("Tumor", "control", "tumor", "Control"),
    signs = c("HER2+", "HER2-", "HER2", "non-GCB", "nonGCB", "non GCB", "non_GCB", "non.GCB", "(a)",
              "a10", "a2", "10", "9", "<5", ">5", "a/b"),
    accents = c("\u00e9t\u00e9", "ete", "Et\u00e9", "fin", "\u00c4b", "ac", "\u03b2", "Z")
  )
  for (kind in names(labels)) for (scores in c(FALSE, TRUE)) {
    y <- sample(rep(labels[[kind]], 2))
    K <- matrix(sample(1:2, 20 * length(y), replace = TRUE) / 4, 20)
    case(paste("predict", kind, scores), "predict.ccm", object = K, y = y, ret.scores = scores)
  }
  y <- rep(labels$case, 3)
  case("by class", "cor.by.class", x = simulate_expression(10, y, digits = 2), y = y)
}

run_suite("ccm", "CCM", stored, random, older = older)
if (!length(commandArgs(trailingOnly = TRUE))) run_suite("excused/ccm", "CCM", excused)
