# Adds to reference_outputs/saved/: each package's results and Bioconductor's containers, as a user
# saves them. All data are simulated. Run from the project's root with Rscript.
source("scripts/parity/harness.R")
for (package in c("CCM", "PRPS", "mpda", "ppc", "class", "Matrix", "SummarizedExperiment")) {
  suppressMessages(library(package, character.only = TRUE))
}
grDevices::pdf(NULL)
sink(nullfile())
setwd("reference_outputs/saved")
set.seed(1)

# The calls that tests/omiclass/test_testing.py repeats ----------------------------------------------

y <- sample(rep(c("a", "b", "c"), 12))
all <- round(simulate_expression(16, c(y, y[1:6]), effect = 2), 3)
train <- all[, 1:36]
new <- all[, -(1:36)]
two <- ifelse(y == "a", "a", "other")
chosen <- rep(c(TRUE, FALSE, TRUE, TRUE), 4)

K <- create.CCM(new, train)
ccm <- list(K = K, within = create.CCM(train, method = "spearman"), calls = predict(K, y),
            scores = predict(K, y, ret.scores = TRUE), by.class = cor.by.class(train, y),
            plotted = plot(K, y, index = 2, no.plot = TRUE))

fit <- PStraining(train, groupInfo = two, refGroup = "other", topN = 6)
prps <- list(fit = fit, calls = PStesting(fit, new))

model <- pda(two, t(train), max.dim = 2)
part <- pda(two, t(train), max.dim = 2, selected = chosen)
bare <- pda(two, unname(t(train)), max.dim = 1)
many <- mpda(y, t(train), max.dim = 2, n.seg = 3)
pls <- list(model = model, fitted = predict(model), calls = predict(model, t(new)),
            part = part, part.calls = predict(part, t(new)),
            bare = bare, bare.calls = predict(bare, unname(t(new))),
            many = many, many.calls = predict(many, t(new)), vip = vipCriterion(model$PLS, 2),
            choice = pdaDim(two, t(train), max.dim = 3), path = eliminator(two, t(train), max.dim = 2),
            masks = mEliminator(y, t(train), max.dim = 2, n.seg = 3))

mz <- round(seq(1000, 2000, length.out = 200), 2)
ytr <- factor(rep(c("ill", "well", "other"), 4))
xtr <- sapply(as.integer(ytr), function(k) {
  centres <- c(1057, 1200 + 150 * k, 1800, 1900)[c(TRUE, runif(3) < 0.8)]
  bumps <- exp(-(outer(mz, centres + rnorm(length(centres), 0, 3), "-") / 8)^2)
  round(3000 / mz + bumps %*% runif(length(centres), 5, 15) + rnorm(200, 0, 0.2), 2)
})
parms <- list(span = 0.05, smoothing.span = 0.3, stn = 1.5, minht = 0, peak.gap = 0.02,
              recluster = FALSE, nsplits = 3, fix.at.one = FALSE, nperms = 3)
set.seed(2)
data <- list(mz = mz, logmz = log(mz), xtr = xtr, ytr = ytr, sample.labels = paste0("s", 1:12))
data <- ppc.subset.and.reshape(data, parms)
data$peaklist <- ppc.make.peaklist(data, parms)
sites <- ppc.make.centroid.list(data, parms)
found <- ppc.predict.peaks(sites, data)
splits <- ppc.find.splits(sites, found, data, parms)
fit <- ppc.predict(sites, splits, data$logmz, data$peaklist)
spectra <- list(data = data, sites = sites, found = found, splits = splits, fit = fit,
                fit1 = ppc.predict1(sites, splits, data$logmz, data$peaklist, 0.1),
                cv = ppc.cv(fit, data, parms), fdr = ppc.fdr(data, sites, found, splits, fit, parms),
                summary = ppc.peak.summary(sites, found, data, parms, splits))

inputs <- list(train = train, new = new, y = y, mz = mz, xtr = xtr, ytr = ytr)
save(inputs, ccm, prps, pls, spectra, file = "results.rda", compress = "xz")

# Containers, all of the same small matrix ---------------------------------------------------------

small <- readRDS("matrix_gzip.rds")
sheet <- data.frame(group = c("B cell", "NA"), age = c(61L, NA), row.names = colnames(small))
saveRDS(Biobase::ExpressionSet(small, Biobase::AnnotatedDataFrame(sheet)), "expression_set.rds")
saveRDS(as(small, "CsparseMatrix"), "sparse.rds")
nested <- DataFrame(sheet)
nested$visits <- list(1:2, 3)
ranges <- setNames(GRanges("1", IRanges(1:3, width = 2)), rownames(small))
plain <- SummarizedExperiment(list(counts = unname(small), doubled = small * 2), colData = nested)
rownames(plain) <- rownames(small)
ranged <- SummarizedExperiment(as(unname(small), "CsparseMatrix"), rowRanges = ranges, colData = sheet)
by_exon <- SummarizedExperiment(unname(small), rowRanges = as(ranges, "GRangesList"), colData = sheet)
dated <- data.table::data.table(sample = c("a", "b"), seen = data.table::as.IDate("2020-03-01") + 0:1)
checksum <- as.raw(c(0, 24, 255))
sorted <- sort(c(3, 1, 2))
save(plain, ranged, checksum, by_exon, dated, sorted, file = "containers.rda")
