# Adds to reference_outputs/saved/: lists, limma's EList and sheets with odd columns, all of the
# small matrix of saved_objects.R. Run from the project's root with Rscript.
suppressMessages({
  library(limma)
  library(Matrix)
})
setwd("reference_outputs/saved")
small <- readRDS("matrix_gzip.rds")
sheet <- data.frame(group = c("B cell", "NA"), age = c(61L, NA), row.names = colnames(small))

study <- list(values = small, samples = sheet, note = "pilot")
alone <- list(note = "pilot", inner = list(tpm = small))
voomed <- new("EList", list(targets = sheet, E = small, weights = small * 2))
setClass("DGEList", representation("list")) # As edgeR defines it.
counted <- new("DGEList", list(counts = small, samples = sheet))
triplets <- as(small, "TsparseMatrix")
repeated <- new("dgTMatrix", i = c(0L, 0L), j = c(1L, 1L), x = c(1, 2), Dim = c(1L, 2L))
odd <- sheet
odd$followed <- as.difftime(c(366, 12), units = "days")
odd$survival <- survival::Surv(c(5, 8), c(1, 0))
odd$price <- c("5 \x80", "Troms\xf8")
Encoding(odd$price) <- "latin1"
with_raw <- list(checksum = as.raw(1:3))
compiled <- compiler::cmpfun(function(x) for (i in x) cat("item", i))
save(study, voomed, counted, triplets, repeated, odd, with_raw, compiled, file = "lists.rda")
saveRDS(alone, "list.rds")
saveRDS(counted, "dgelist.rds")
