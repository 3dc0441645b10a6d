# Cases for the training and testing functions of PRPS. See harness.R.
# Under R 4.6 the cases carry `r_version`, and the stored ones go to a file of their own.
source("scripts/parity/harness.R")

FAMILIES <- c("LPS", "PRPS", "PS")
METHODS <- c("ttest", "limma", "PearsonR", "SpearmanR", "MannWhitneyU")
R_46 <- getRversion() >= "4.6"
stopifnot(R_46 == (packageVersion("limma") >= "3.62"))

train_and_test <- function(family, newdat, r_version = NULL, ...) {
  args <- list(...)
  # Imputing by column reads a misspelt name (PRPS-9). With that name defined, it works.
  assign("imputValue", c(args$imputeValue, "median")[1], globalenv())
  fit <- do.call(paste0(family, "training", if (!is.null(args$weights)) "WithWeights"), args)
  shared <- c("standardization", "classProbCut", "imputeNA", "byrow", "imputeValue")
  test <- do.call(paste0(family, "testing"), c(list(fit, newdat), args[names(args) %in% shared]))
  list(fit = fit, test = test)
}

# Training and new samples of the same two groups. The new ones list the genes in another order.
cohort <- function(genes, sizes, new = 8, labels = c("a", "b"), frame = FALSE, ...) {
  groups <- sample(rep(labels, sizes))
  x <- simulate_expression(genes, c(groups, rep_len(labels, new)), ...)
  if (frame) x <- as.data.frame(x)
  train <- seq_along(groups)
  list(trainDat = x[, train], groupInfo = groups, newdat = x[sample(genes), -train, drop = FALSE])
}

# Weights such as a paper would give: mostly in the direction of the second group seen.
some_weights <- function(data, count) {
  x <- as.matrix(data$trainDat)[sample(nrow(data$trainDat), count), ]
  ref <- data$groupInfo == data$groupInfo[1]
  shift <- rowMeans(x[, !ref], na.rm = TRUE) - rowMeans(x[, ref], na.rm = TRUE)
  ifelse(!is.na(shift) & shift < 0, -1, 1) * round(runif(count, 0.1, 5), 2)
}

run <- function(name, family, data, ...) {
  args <- Filter(Negate(is.null), list(...))
  if (family == "PS") args$standardization <- NULL
  if (R_46 && is.null(args$weights)) args$r_version <- "4.6"
  do.call(case, c(list(paste0(family, ", ", name), "train_and_test", family = family), data, args))
}

stored <- function() {
  set.seed(1)
  sets <- list(
    plain = cohort(40, c(9, 12), effect = 1),
    gaps = cohort(60, c(14, 11), gaps = 0.1, labels = c("GCB", "abc"), frame = TRUE),
    ties = cohort(40, c(8, 20), digits = 0, constant = 2, labels = c(1, 0)),
    `50 in a group` = cohort(12, c(50, 49), gaps = 0.01, digits = 6, labels = c(TRUE, FALSE)),
    `large unit` = cohort(25, c(4, 6), scale = 1e4, offset = 1e5, labels = factor(c("z", "W")))
  )
  for (family in FAMILIES) {
    for (set in names(sets)) {
      for (method in METHODS) {
        run(paste(method, set, sep = ", "), family, sets[[set]], weightMethod = method,
            topN = if (family != "LPS") 10)
      }
      run(paste("given weights,", set), family, sets[[set]], weights = some_weights(sets[[set]], 9))
    }
    given <- some_weights(sets$gaps, 12)
    for (byrow in c(TRUE, FALSE)) for (value in c("median", "mean")) {
      name <- paste(value, "of the", if (byrow) "row" else "column")
      run(name, family, sets$gaps, topN = 12, weightMethod = "limma", standardization = byrow,
          imputeNA = TRUE, byrow = byrow, imputeValue = value)
      run(paste("given weights,", name), family, sets$gaps, weights = given,
          standardization = !byrow, imputeNA = TRUE, byrow = byrow, imputeValue = value)
    }
    run("standardised with gaps", family, sets$gaps, standardization = TRUE, topN = 15)
    run("FDRcut", family, sets$plain, FDRcut = 0.4, refGroup = "b")
    run("FDRcut and topN", family, sets$plain, FDRcut = 0.4, topN = 30, refGroup = "a")
    run("selectedTraits", family, sets$ties, refGroup = 0,
        selectedTraits = c("g30", "none", paste0("g", 35:12)))
    run("absent weights", family, sets$gaps, weights = c(given, if (family != "LPS") c(none = 2)))
    run("weights against the labels", family, sets$gaps, weights = -given)
    weak <- cohort(6, c(15, 13), effect = 0)
    for (cut in c(0, 0.2, 0.5, 0.6, 0.75, 1)) run(paste("cut", cut), family, weak, classProbCut = cut)
    far <- cohort(20, c(10, 10), offset = 1e6)
    run("far from zero", family, far, topN = 8)
    if (family == "LPS") run("far from zero, standardised", family, far, topN = 8, standardization = TRUE)
    run("given weights, far from zero", family, far, weights = some_weights(far, 12))
  }

  # Rows that are seen in one group only, once per group, or that are constant apart from a gap.
  sparse <- cohort(250, c(5, 6), gaps = 0.15, digits = 4)
  is_a <- sparse$groupInfo == "a"
  sparse$trainDat[1, ] <- NA
  sparse$trainDat[2, is_a] <- NA
  sparse$trainDat[3, ] <- ifelse(duplicated(is_a), NA, 1:11)
  sparse$trainDat[4, ] <- c(NA, rep(2, 10))
  sparse$trainDat[5, ] <- 3 + (1:11) * 1e-9
  run("limma on sparse rows", "LPS", sparse, weightMethod = "limma")
  run("SpearmanR on sparse rows", "LPS", sparse, weightMethod = "SpearmanR")
  run("ttest on sparse rows", "LPS", sparse, selectedTraits = paste0("g", c(1:3, 5:40)))
  run("a p-value that is missing", "LPS", sparse, weightMethod = "MannWhitneyU",
      selectedTraits = paste0("g", 3:20))
  run("sds that are undefined", "PRPS", sparse, weightMethod = "limma",
      selectedTraits = paste0("g", 1:30))
  even <- cohort(30, c(6, 6), gaps = 0.05)
  even$trainDat <- t(scale(t(even$trainDat)))[, ]
  run("limma with an infinite prior df", "LPS", even, weightMethod = "limma")
  run("PearsonR far from zero", "PRPS", cohort(20, c(10, 10), offset = 1e6), topN = 8,
      weightMethod = "PearsonR")
  run("an imputed mean that ties", "LPS", cohort(150, c(4, 5), digits = 1, gaps = 0.1, effect = 0),
      weightMethod = "MannWhitneyU", imputeNA = TRUE, imputeValue = "mean")
  # This far out, the last bit of a weight moves the probabilities by over 1e-10.
  for (i in 1:4) run(paste("far from zero, gaps", i), "LPS", cohort(10, c(7, 9), offset = 1e6, gaps = 0.03))
  # Every training score is below 0, so R leaves the logical labels of PRPS_class0 as they are.
  set.seed(1509)
  random()
  # New samples ever further from both groups, until R has no probability for them.
  set.seed(2)
  drifting <- cohort(12, c(10, 10), new = 40)
  drifting$newdat <- sweep(drifting$newdat, 2, 1.2^(1:40), "*")
  for (family in c("LPS", "PRPS")) run("new samples on other scales", family, drifting)
}

stored_r46 <- function() {
  set.seed(1)
  sets <- list(
    plain = cohort(40, c(9, 12), effect = 1),
    gaps = cohort(80, c(14, 11), gaps = 0.1, digits = 4),
    `few ties` = cohort(60, c(23, 17), gaps = 0.05, digits = 2),
    `many ties` = cohort(60, c(8, 20), digits = 0, gaps = 0.03, constant = 2, offset = -1),
    `tiny groups` = cohort(60, c(3, 4), digits = 1, effect = 0.5),
    `49 in a group` = cohort(25, c(49, 49), digits = 1, effect = 0.4),
    `50 in a group` = cohort(25, c(50, 48), gaps = 0.01, digits = 1, effect = 0.4),
    `p-values that round to 0` = cohort(30, c(70, 70), digits = 2, effect = 8),
    `two features` = cohort(2, c(9, 12)),
    `large unit` = cohort(25, c(6, 6), gaps = 0.05, scale = 1e4, offset = 1e5)
  )
  for (set in names(sets)) for (method in c("limma", "MannWhitneyU")) {
    run(paste(method, set, sep = ", "), "LPS", sets[[set]], weightMethod = method)
  }
  for (family in FAMILIES) for (method in METHODS) {
    run(paste(method, "top 20"), family, sets$`few ties`, weightMethod = method, topN = 20)
  }
  sparse <- cohort(250, c(5, 6), gaps = 0.15, digits = 4)
  is_a <- sparse$groupInfo == "a"
  sparse$trainDat[2, is_a] <- NA
  sparse$trainDat[3, ] <- ifelse(duplicated(is_a), NA, 1:11)
  run("limma on sparse rows", "LPS", sparse, weightMethod = "limma")
  even <- cohort(30, c(6, 6), gaps = 0.05)
  even$trainDat <- t(scale(t(even$trainDat)))[, ]
  run("limma with the largest prior df", "LPS", even, weightMethod = "limma")
  flat <- cohort(30, c(15, 15), gaps = 0.05, digits = 4)
  flat$trainDat[1:3, ] <- rep(c(0, 0, 4.1), 30) + ifelse(runif(90) < 0.1, NA, 0)
  run("limma beside constant rows", "LPS", flat, weightMethod = "limma", topN = 10)
  wild <- cohort(40, c(7, 8), gaps = 0.05)
  wild$trainDat <- wild$trainDat * exp(rnorm(40, sd = 3))
  run("limma with the smallest prior df", "LPS", wild, weightMethod = "limma")
}

# Cases in which R is wrong, each named after the row that must excuse it.
excused <- function() {
  set.seed(1)
  plain <- cohort(6, c(6, 7), new = 6, digits = 3)
  given <- some_weights(plain, 6)
  changed <- function(part, rows, columns, value) {
    plain[[part]][rows, columns] <- value
    plain
  }
  for (family in c("LPS", "PRPS")) {
    run("PRPS-4", family, changed("trainDat", TRUE, 2, NA))
    run("PRPS-4", family, changed("newdat", TRUE, 2, NA))
  }
  apart <- plain
  apart$trainDat[1:2, ] <- plain$trainDat[1:2, ] + rep(50 * (plain$groupInfo == "a"), each = 2)
  run("PRPS-6", "PS", apart, topN = 2)
  partly <- changed("trainDat", "g1", TRUE, 1)
  partly$newdat["g1", -(1:2)] <- NA
  run("PRPS-28", "PS", partly, weights = given)
  run("PRPS-28", "PS", changed("trainDat", "g1", plain$groupInfo == "a", NA), weights = given)
  run("PRPS-35", "LPS", cohort(6, c(6, 7), new = 6, offset = 1e7), weightMethod = "limma")
  flat <- cohort(4, c(20, 20), new = 4, digits = 3)
  flat$trainDat["g1", ] <- c(NA, rep(900, 39))
  run("PRPS-41", "LPS", flat, weightMethod = "limma")
}

random <- function() {
  genes <- pick(5, 12, 30, 60, 250)
  labels <- pick(c("a", "b"), c("GCB", "ABC"), c("yes", "No"), c(0, 1), c(TRUE, FALSE),
                 factor(c("z", "V")))
  scale <- pick(1, 1, 1, 0.01, 1000)
  data <- cohort(
    genes, pick(sample(3:8, 2), sample(6:25, 2), sample(6:25, 2), c(5, 30), sample(45:55, 2)),
    new = pick(4, 9, 20), labels = labels, frame = pick(TRUE, FALSE), effect = pick(0, 1, 1.5, 3),
    scale = scale, offset = scale * pick(0, 0, 0, 8, 8, -100, 1e6), digits = pick(NULL, NULL, 3, 1, 0),
    gaps = pick(0, 0, 0.02, 0.15), constant = pick(0, 0, 2)
  )
  options <- list(
    refGroup = pick(NULL, as.vector(labels[1]), as.vector(labels[2])),
    standardization = pick(NULL, TRUE), classProbCut = pick(NULL, 0.3, 0.6, 0.8, 0.99),
    imputeNA = pick(NULL, TRUE), byrow = pick(NULL, FALSE), imputeValue = pick(NULL, "mean")
  )
  features <- if (runif(1) < 0.3) list(weights = some_weights(data, min(genes, pick(4, 25)))) else
    list(weightMethod = sample(METHODS, 1), topN = pick(NULL, 4, 10, 25),
         FDRcut = pick(NULL, NULL, NULL, NULL, 0.5, 0.9),
         selectedTraits = pick(NULL, NULL, paste0("g", sample(genes + 2, genes, TRUE))))
  do.call(run, c(list("random", sample(FAMILIES, 1), data), options, features))
}

# PRPS 1.0.0 cuts at an FDR of 0.1 by default, and puts no floor under the tail probabilities.
older <- function() {
  set.seed(1)
  strong <- cohort(40, c(14, 16), effect = 6, gaps = 0.02, digits = 4, labels = c("Tumor", "control"))
  for (family in FAMILIES) {
    run("default FDRcut", family, strong)
    run("topN beyond the FDRcut", family, strong, topN = 35, weightMethod = "limma")
    run("own FDRcut", family, strong, FDRcut = 0.6, weightMethod = "MannWhitneyU")
    run("given weights, standardised", family, strong, weights = some_weights(strong, 12),
        standardization = TRUE)
  }
  strong$newdat <- strong$newdat * 4
  run("new samples far in the tails", "PRPS", strong)
}

run_suite(if (R_46) "lps_r46" else "lps", c("PRPS", "limma", "caret"),
          if (R_46) stored_r46 else stored, random, older = older)
if (!length(commandArgs(trailingOnly = TRUE)) && !R_46) {
  suite$inputs <- NULL
  run_suite("excused/lps", c("PRPS", "limma", "caret"), excused)
}
