# The numbers behind self-training and the PRPS plots: mixtures, ROC curves and histograms.
source("scripts/parity/harness.R")

mixture <- function(x, G) {
  fit <- Mclust(x, G = G, verbose = FALSE)
  if (is.null(fit)) return(list(model = "none"))
  with(fit$parameters, list(
    model = fit$modelName, proportions = pro, means = unname(mean),
    variances = rep_len(variance$sigmasq, fit$G), loglik = fit$loglik, bic = unname(fit$bic),
    classes = as.integer(fit$classification)
  ))
}

roc_figures <- function(scores, is_case) {
  curve <- roc(factor(is_case), scores, direction = "<", ci = TRUE)
  list(
    thresholds = curve$thresholds, specificities = curve$specificities,
    sensitivities = curve$sensitivities, auc = as.numeric(curve$auc),
    interval = as.numeric(curve$ci)[c(1, 3)],
    youden = unname(as.matrix(coords(curve, "best", best.method = "youden"))),
    nearest_zero = unname(unlist(coords(curve, scores[which.min(abs(scores))])))
  )
}

bins <- function(x, breaks) hist(x, breaks, plot = FALSE)[c("breaks", "counts")]

# Scores of many shapes, never all equal: on those, mclust does not return.
draw_scores <- function(n) {
  upper <- runif(n) < runif(1, 0.1, 0.9)
  x <- pick(
    rnorm(n),
    rnorm(n) + upper * runif(1, 1, 8),
    rnorm(n) * ifelse(upper, runif(1, 0.1, 4), 1) + upper * runif(1, 0, 6),
    rexp(n)^pick(1, 2),
    rt(n, 2),
    pmax(-1, pmin(1, rnorm(n, 2 * upper - 1, 0.5))),  # Piled up at both ends, as PS scores are.
    pick(1, -1) * pmax(0, rnorm(n, -0.5)),            # The median is an extreme.
    rpois(n, pick(0.3, 1, 5))
  )
  x <- pick(x, x, round(x, 1), round(x)) * pick(1, 1, 1e-3, 300) + pick(0, 0, 0, -5, 1000)
  if (length(unique(x)) > 1) x else draw_scores(n)
}

roc_case <- function(name, n) {
  is_case <- sample(c(FALSE, TRUE, runif(n - 2) < runif(1, 0.2, 0.8)))
  scores <- pick(identity, round)(rnorm(n, is_case * runif(1, -1, 5) - 1) * pick(1, 3))
  case(name, "roc_figures", scores = scores, is_case = is_case)
}

stored <- function() {
  set.seed(1)
  for (i in 1:240) {
    n <- if (i <= 60) 2 + i %% 6 else if (i <= 230) sample(8:70, 1) else sample(100:400, 1)
    case(sprintf("two normals %d, %d scores", i, n), "mixture", x = draw_scores(n), G = 2)
  }
  for (i in 1:30) {
    case(paste("one or two normals", i), "mixture", x = draw_scores(sample(3:60, 1)), G = 1:2)
  }
  case("two distinct scores", "mixture", x = rep(c(-1, 1), c(7, 4)), G = 2)
  case("two distinct scores, one normal", "mixture", x = rep(c(-1, 1), c(7, 4)), G = 1:2)
  for (i in 1:30) roc_case(paste("ROC", i), if (i <= 6) i + 1 else sample(8:80, 1))
  case("ROC of equal scores", "roc_figures", scores = rep(2, 6), is_case = 1:6 > 2)
  for (i in 1:12) {
    case(paste("histogram", i), "bins", x = draw_scores(30), breaks = c(5, 30, 50)[1 + i %% 3])
  }
  case("histogram with given edges", "bins", x = c(-1, 0, 0.3, 0.3, 2), breaks = c(-1, 0, 0.3, 4))
  case("histogram far from zero", "bins", x = 1000 + c(-2.2, 0.5, 2.6) * 1e-3, breaks = 30)
}

random <- function() {
  n <- pick(sample(2:8, 1), sample(9:60, 1), sample(9:60, 1), sample(61:500, 1))
  if (runif(1) < 0.2) return(roc_case("ROC", n))
  if (runif(1) < 0.1) return(case("histogram", "bins", x = draw_scores(n), breaks = pick(30, 50)))
  case("mixture", "mixture", x = draw_scores(n), G = pick(2, 2, 2, 1:2))
}

run_suite("mixture", c("mclust", "pROC"), stored, random)
