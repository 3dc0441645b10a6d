# Cases for mpda. See harness.R.
source("scripts/parity/harness.R")

# A model's numbers. The response axis of length 1 goes, as do the names that R makes up.
model_fields <- function(model, X) {
  by_sample <- function(m) `rownames<-`(unclass(m), NULL)
  by_variable <- function(m) if (is.null(colnames(X))) by_sample(m) else unclass(m)
  flat <- function(a) array(a, dim(a)[-2], dimnames(a)[-2])
  pls <- model$PLS
  list(
    PLS = list(
      coefficients = by_variable(flat(pls$coefficients)), scores = by_sample(pls$scores),
      loadings = by_variable(pls$loadings), loading.weights = by_variable(pls$loading.weights),
      Yscores = by_sample(pls$Yscores), Yloadings = unclass(pls$Yloadings),
      projection = by_variable(pls$projection), Xmeans = pls$Xmeans, Ymeans = pls$Ymeans,
      fitted.values = by_sample(flat(pls$fitted.values)), residuals = by_sample(flat(pls$residuals)),
      Xvar = pls$Xvar, Xtotvar = pls$Xtotvar, ncomp = pls$ncomp
    ),
    LDA = lapply(model$LDA, function(lda) unclass(lda)[setdiff(names(lda), "call")]),
    Response = model$Response, Selected = unname(model$Selected)
  )
}

pda.chain <- function(X, newdata, new.prior = NULL, method = "plug-in", ...) {
  model <- pda(X = X, ...)
  options <- c(list(model, newdata, method = method), if (length(new.prior)) list(prior = new.prior))
  named <- function(calls, samples) lapply(calls, function(one) {
    rownames(one$Posteriors) <- rownames(one$Scores) <- samples
    one
  })
  vips <- lapply(seq_along(model$LDA), function(dim) vipCriterion(model$PLS, dim))
  list(model = model_fields(model, X), training = named(predict(model), rownames(X)),
       new = named(do.call(predict, options), rownames(newdata)),
       vips = if (is.null(colnames(X))) lapply(vips, unname) else vips)
}

mpda.chain <- function(X, newdata, ...) {
  model <- mpda(X = X, ...)
  list(models = lapply(model, model_fields, X), Levels = attr(model, "Levels"),
       training = predict(model), new = predict(model, newdata))
}

# Labels, training samples and new samples of the same classes.
draw <- function(sizes, variables, labels = letters, effect = 0.7, factors = 0, names = TRUE,
                 copies = 0, shuffle = TRUE, ...) {
  codes <- rep(seq_along(sizes), sizes)
  if (shuffle) codes <- sample(codes)
  all <- c(codes, sample(codes, 4, replace = TRUE))
  x <- t(simulate_expression(variables, all, effect, ...))
  # Shared factors make the variables correlated, and slow the approach to an exact fit.
  for (k in seq_len(factors)) {
    x <- x + outer(rnorm(length(all)), rnorm(variables) * apply(x, 2, sd)) / sqrt(k)
  }
  x[, seq_len(copies)] <- x[, variables + 1 - seq_len(copies)]
  if (!names) dimnames(x) <- NULL
  training <- seq_along(codes)
  list(y = labels[codes], X = x[training, , drop = FALSE], newdata = x[-training, , drop = FALSE])
}

run <- function(name, call, data, ...) {
  if (!endsWith(call, ".chain")) data$newdata <- NULL
  do.call(case, c(list(name, call), data, list(...)))
}

some <- function(variables, rows = NULL) {
  one <- function(...) seq_len(variables) %in% sample.int(variables, max(2, 0.6 * variables))
  if (is.null(rows)) one() else t(sapply(seq_len(rows), one))
}

stored <- function() {
  set.seed(1)
  backwards <- factor(letters[1:6], levels = letters[6:1])
  two <- list(
    wide = draw(c(12, 12), 70, factors = 3),
    tall = draw(c(45, 30), 7, factors = 2, effect = 1.2),
    unequal = draw(c(19, 6), 24, labels = c(10, 9), factors = 2),
    `large offset` = draw(c(9, 12), 50, labels = c(TRUE, FALSE), offset = 1e5),
    `small scale` = draw(c(10, 11), 30, labels = c("b", "B"), scale = 1e-5, names = FALSE),
    `ties and constants` = draw(c(13, 14), 16, droplevels(backwards[1:2]), digits = 0, constant = 3),
    `sorted classes` = draw(c(8, 13), 45, scale = 100, factors = 4, shuffle = FALSE)
  )
  for (name in names(two)) {
    data <- two[[name]]
    say <- function(call, more = "") paste0(call, ", ", name, more)
    run(say("pda"), "pda.chain", data, max.dim = 5)
    run(say("pda", ", predictive"), "pda.chain", data, max.dim = 3, prior = c(1, 3),
        selected = some(ncol(data$X)), method = "predictive")
    run(say("pda", ", debiased"), "pda.chain", data, max.dim = 2, method = "debiased",
        new.prior = c(0.8, 0.2))
    for (reg in c(0, 0.1, 0.5, 1)) {
      run(say("pdaDim", paste(", reg", reg)), "pdaDim", data, reg = reg, max.dim = 6)
    }
    for (n.seg in c(2, 3, length(data$y))) {
      run(say("pdaDim", paste(", folds", n.seg)), "pdaDim", data, max.dim = 4, n.seg = n.seg,
          prior = if (n.seg == 3) c(5, 1), selected = if (n.seg == 2) some(ncol(data$X)))
    }
    run(say("eliminator"), "eliminator", data, max.dim = 3)
    run(say("eliminator", ", other settings"), "eliminator", data, reg = 1, prior = c(2, 1),
        max.dim = 4, frac = 0.5, vip.lim = 0.8, n.seg = 4)
  }
  run("pda, default dimensions", "pda.chain", two$tall)
  run("pda, one dimension", "pda.chain", two$wide, max.dim = 1, new.prior = c(0.1, 0.9))
  run("pdaDim, default dimensions", "pdaDim", two$tall)
  run("eliminator, one at a time", "eliminator", two$tall, frac = 0, vip.lim = 2)
  run("eliminator, nothing to drop", "eliminator", two$tall, vip.lim = 0)
  gappy <- two$unequal
  gappy$newdata[2, 3] <- NA
  run("pda, a gap in newdata", "pda.chain", gappy, max.dim = 2)

  many <- list(
    `3 wide classes` = draw(c(9, 12, 7), 70, factors = 3),
    `4 tall classes` = draw(c(20, 12, 15, 9), 6, labels = c(3, 20, 100, 1), effect = 2),
    `5 classes, offset` = draw(c(6, 7, 6, 8, 6), 16, offset = 1e4, names = FALSE, effect = 1.5),
    `6 classes` = draw(rep(6, 6), 10, labels = backwards, effect = 2, digits = 1)
  )
  for (name in names(many)) {
    data <- many[[name]]
    classes <- length(unique(data$y))
    run(paste("mpda,", name), "mpda.chain", data, max.dim = 4)
    run(paste("mpda,", name, "with priors and selections"), "mpda.chain", data, reg = 1,
        prior = seq_len(classes), selected = some(ncol(data$X), choose(classes, 2)), max.dim = 3,
        n.seg = 4)
    run(paste("mEliminator,", name), "mEliminator", data, max.dim = 3, n.seg = 5)
    run(paste("mEliminator,", name, "with other settings"), "mEliminator", data, reg1 = 0.1,
        reg2 = 0.3, prior = classes:1, max.dim = 2, frac = 0.4, vip.lim = 1.1, n.seg = 3)
  }
  run("mpda, no cross-validation", "mpda.chain", many[[1]], reg = 0, max.dim = 3)
  run("mpda, default dimensions", "mpda.chain", many[[2]], reg = 0.2)
  gappy <- many[[1]]
  gappy$y[c(2, 9)] <- NA
  gappy$newdata[3, 1] <- NA
  run("mpda, missing labels and a gap in newdata", "mpda.chain", gappy, max.dim = 3)
}

random <- function() {
  call <- pick("pda.chain", "pda.chain", "pdaDim", "pdaDim", "mpda.chain", "eliminator", "mEliminator")
  slow <- call == "mEliminator"
  classes <- if (slow) pick(3, 3, 4) else if (call == "mpda.chain") sample(3:6, 1) else 2
  sizes <- sample(pick(5:9, 6:20, 10:40), classes, replace = TRUE)
  variables <- sample(if (slow) pick(3:10, 10:50) else pick(3:10, 10:60, 60:300), 1)
  shuffled <- factor(letters[1:classes], levels = sample(letters[1:classes]))
  labels <- pick(letters, c("b", "B", "_x", "a", "A", "10"), c(10, 9, -1, 2.5, 100, 0), shuffled)
  scale <- pick(1, 1, 1e-4, 1e3)
  data <- draw(sizes, variables, labels, effect = runif(1, 0.2, 2), factors = pick(0, 2, 6),
               names = pick(TRUE, TRUE, FALSE), shuffle = pick(TRUE, TRUE, FALSE),
               copies = as.integer(variables > 10 && runif(1) < 0.1), scale = scale,
               offset = scale * pick(0, 0, 10, 1e4), digits = pick(NULL, NULL, 1, 0),
               constant = if (variables > 10) pick(0, 0, 2) else 0)
  if (runif(1) < 0.15) data$newdata[2, 1] <- NA
  if (classes > 2 && runif(1) < 0.15) data$y[1] <- NA
  options <- list(prior = pick(NULL, runif(classes, 0.2, 3)),
                  max.dim = if (variables > 10 || runif(1) < 0.8) sample.int(6, 1))
  if (call == "pda.chain") {
    options$method <- pick("plug-in", "plug-in", "predictive", "debiased")
    options$new.prior <- pick(NULL, c(0.3, 0.7))
  } else {
    options$n.seg <- if (slow) pick(3, 5) else pick(3, 4, 7, 10, 10)
    options[[if (slow) "reg1" else "reg"]] <- pick(0.5, 0.5, 0, 0.05, 0.3, 1)
    if (slow) options$reg2 <- pick(1, 0.5, 0.1)
  }
  if (call %in% c("eliminator", "mEliminator")) {
    options$frac <- pick(0.25, 0.5, 0.9, if (variables < 30) 0 else 1)
    options$vip.lim <- pick(1, 1, 0.7, 1.2)
  } else if (runif(1) < 0.3) {
    options$selected <- some(variables, if (classes > 2) choose(classes, 2))
  }
  do.call(run, c(list(call, call, data), options))
}

# A case in which R is wrong, on which the tests try the excuses. The name ends with the row.
excused <- function() {
  set.seed(1)
  run("an exact fit MPDA-2", "pda.chain", draw(c(4, 4), 30), max.dim = 7)
}

# Labels that English sorts otherwise than C does, which moves priors, folds, pairs and signs.
older <- function() {
  set.seed(1)
  labels <- c("Tumor", "control", "adenoma")
  two <- draw(c(11, 12), 12, labels, digits = 2)
  three <- draw(c(8, 9, 6), 8, labels, digits = 2)
  run("pda", "pda.chain", two, max.dim = 2, prior = c(1, 4), new.prior = c(0.8, 0.2))
  run("pdaDim", "pdaDim", two, max.dim = 4, n.seg = 4)
  run("eliminator", "eliminator", two, max.dim = 3, n.seg = 4)
  run("mpda", "mpda.chain", three, max.dim = 2, prior = 1:3, selected = some(8, 3), n.seg = 4)
  run("mEliminator", "mEliminator", three, max.dim = 2, n.seg = 4)
}

packages <- c("mpda", "pls", "MASS")
run_suite("mpda", packages, stored, random, seconds = 60, older = older)
if (!length(commandArgs(trailingOnly = TRUE))) run_suite("excused/mpda", packages, excused)
