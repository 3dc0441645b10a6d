# Writes reference_outputs/saved/: the files on which the readers are tested, as R saves them.
# All data are simulated. Run from the project's root: Rscript scripts/parity/saved_objects.R
suppressMessages(library(PRPS))
grDevices::pdf(NULL)
dir.create("reference_outputs/saved", showWarnings = FALSE, recursive = TRUE)
setwd("reference_outputs/saved")
set.seed(1)

# Models, and R's calls on new samples ------------------------------------------------------------

cohort <- function(n, prefix, shifts) {
  x <- matrix(rnorm(30 * n, 8), 30, dimnames = list(1000 + 1:30, paste0(prefix, 1:n)))
  x[1:10, ] <- x[1:10, ] + outer(rep(c(1, -1), 5), shifts)
  round(x, 3)
}
groups <- rep(c("GCB", "ABC"), 20)
train <- cohort(40, "t", 2.5 * (groups == "ABC"))
new <- cohort(20, "n", seq(0, 2.5, length.out = 20))[30:1, ]
saveRDS(new, "new.rds")

lps <- LPStraining(train, groupInfo = groups, refGroup = "GCB", topN = 8)
weights <- setNames(lps$LPS_pars$weights$tValue, rownames(lps$LPS_pars$weights))
models <- list(
  lps = lps,
  prps = PRPStraining(train, groupInfo = groups, refGroup = "ABC", topN = 8),
  ps = PStraining(train, groupInfo = groups, refGroup = "GCB", topN = 8, weightMethod = "limma"),
  lps_weights = LPStrainingWithWeights(train, weights, groups),
  prps_weights = PRPStrainingWithWeights(train, weights, groups),
  ps_weights = PStrainingWithWeights(train, groups, weights = weights),
  prps_self = PRPSstableSLwithWeights(train, weights, ratioRange = c(0.4, 0.6)),
  ps_self = PSstableSLwithWeights(train, weights, ratioRange = c(0.4, 0.6))
)
testers <- list(LPStesting, PRPStesting, PStesting)[c(1:3, 1:3)]
testers <- c(testers, PRPSSLextension, PSSLextension)
for (i in seq_along(models)) {
  name <- names(models)[i]
  saveRDS(models[[i]], paste0(name, ".rds"))
  calls <- testers[[i]](models[[i]], new)
  calls[] <- lapply(calls, function(x) if (is.numeric(x)) sprintf("%.17g", x) else x)
  write.csv(calls, paste0(name, "_calls.csv"), quote = FALSE)
}

# Other objects, and each way of saving -----------------------------------------------------------

small <- matrix(c(1.5, NA, -3, 4, 0.1, 1e-20), 3,
                dimnames = list(c("7157", "NA", "HLA-A"), c("01005", "TCGA-AB-1")))
saveRDS(small, "matrix_gzip.rds")
saveRDS(small, "matrix_plain.rds", compress = FALSE)
saveRDS(small, "matrix_bzip2.rds", compress = "bzip2")
saveRDS(small, "matrix_xz.rds", compress = "xz")
saveRDS(small, "matrix_ascii.rds", ascii = TRUE)
saveRDS(small, "matrix_version2.rds", version = 2)
save(small, file = "matrix.rda")
write.table(small, "write_table_spaces.txt")
write.table(small, "write_table_tabs.txt", sep = "\t", quote = FALSE)
write.table(small, "write_table_commas.txt", dec = ",")
write.csv(small, "write_csv.csv")
write.csv2(small, "write_csv2.csv")
write.csv(data.frame(gene = rownames(small), small, row.names = NULL, check.names = FALSE),
          "write_csv_numbered.csv")

classes <- c(s1 = "NA", s2 = "B cell", s3 = NA, s4 = "B cell")
write.table(classes, "labels_vector.txt")
write.csv(data.frame(sample = names(classes), group = unname(classes)), "labels_numbered.csv")
write.table(data.frame(sample = names(classes), group = unname(classes)), "labels_numbered.txt")

objects <- list(
  sheet = data.frame(
    group = factor(c("b", NA, "a"), c("b", "a", "unused")), age = c(61L, NA, 47L),
    note = c("NA", NA, "Troms\u00f8"), treated = c(TRUE, FALSE, TRUE),
    seen = as.Date("2020-03-01") + 0:2, row.names = c("01005", "s2", "s3")
  ),
  unnamed_rows = data.frame(x = c(2.5, 3.5, 4.5)),
  chosen_rows = data.frame(x = c(2.5, 3.5, 4.5))[c(3, 1), , drop = FALSE],
  numbered_rows = data.frame(x = c(2.5, 3.5, 4.5, 5.5))[1:3, , drop = FALSE],
  grades = ordered(c(s1 = "low", s2 = "high"), c("low", "high")),
  counts = matrix(1:6, 2),
  crossed = table(truth = c("a", "a", "b"), call = c("x", "y", "y")),
  falling = 5:1,
  as_text = as.character(c(0.1 + 0.2, 100000, 123456, NA)),
  whole_as_text = as.character(c(100000L, NA)),
  moment = as.POSIXct("2020-03-01 12:00", tz = "Europe/Oslo"),
  latin_1 = iconv("Troms\u00f8", "UTF-8", "latin1"),
  unnamed_list = list(1, "a", NULL, c(2, 3)),
  half_named = list(a = 1, 2),
  with_function = list(fit = list(link = function(x) x)),
  with_formula = list(model = y ~ x),
  with_matrix_column = data.frame(y = 1:2, X = I(diag(2))),
  cube = array(1:8, c(2, 2, 2)),
  pda_model = mpda::pda(factor(groups[1:10]), t(train[1:3, 1:10]), max.dim = 1)
)
save(list = names(objects), envir = list2env(objects), file = "objects.rda")
saveRDS(list(link = identity), "base_function.rds")
saveRDS(1:2e9, "long_sequence.rds") # R stores only its ends.

writeLines(c(R.version.string, paste("PRPS", packageVersion("PRPS"))), "versions.txt")
