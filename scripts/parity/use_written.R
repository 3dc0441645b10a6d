# Applies the originals to the models that back_to_r.py wrote: Rscript use_written.R INPUT OUTPUT
for (package in c("CCM", "PRPS", "ppc", "class")) {
  suppressMessages(library(package, character.only = TRUE))
}
invisible(Sys.setlocale("LC_COLLATE", "C"))
grDevices::pdf(NULL)
sink(nullfile())

use <- function(case) with(case, {
  set.seed(seed)
  ppc.plotcv(ppc$cv)
  rates <- ppc$fdr$results[, "fdr"]
  if (any(rates[is.finite(rates)] > 0)) suppressWarnings(ppc.plotfdr(ppc$fdr)) # PPC-23
  print(models$LPS$classCompare)
  testers <- list(LPStesting, PRPStesting, PStesting)
  testers <- c(testers, testers, PRPSSLextension, PSSLextension)
  list(
    calls = Map(function(model, test) test(model, as.matrix(new)), models, testers),
    from_table = LPStesting(models$LPS, new),
    ccm = predict(K, groups),
    fit = with(ppc, ppc.predict(sites, splits, data$logmz, data$peaklist)),
    splits = with(ppc, ppc.find.splits(sites, found, data, parms)),
    cv = with(ppc, ppc.cv(fit, data, parms)),
    sites = with(ppc, ppc.make.centroid.list(data, parms))
  )
})

files <- commandArgs(trailingOnly = TRUE)
saveRDS(lapply(readRDS(files[1]), use), files[2])
