# The steps of the preprocessing that MALDIquant has too.
source("scripts/parity/harness.R")

# Widths are in points on either side. Each step starts from the result of the one before.
preprocess <- function(mz, intensity, smoothing, baseline) {
  spectrum <- transformIntensity(createMassSpectrum(mz, intensity), "sqrt")
  smoothed <- smoothIntensity(spectrum, "SavitzkyGolay", halfWindowSize = smoothing)
  corrected <- removeBaseline(smoothed, "SNIP", iterations = baseline)
  list(smoothed = intensity(smoothed),
       baseline = estimateBaseline(smoothed, "SNIP", iterations = baseline)[, "intensity"],
       scaled = intensity(calibrateIntensity(corrected, "TIC")))
}

spectrum_case <- function(name, points, smoothing, baseline, floor = 200, flight = TRUE) {
  mz <- if (flight) seq(45, 60, length.out = points)^2 else 1000 + 2 * seq_len(points)
  peaks <- vapply(sample(mz, 8), function(at) 3000 * rexp(1) * exp(-((mz - at) / 12)^2), mz)
  counts <- rpois(points, floor * exp(-mz / 2000) + rowSums(peaks))
  case(name, "preprocess", mz = mz, intensity = as.double(counts), smoothing = smoothing,
       baseline = baseline)
}

stored <- function() {
  set.seed(1)
  spectrum_case("time of flight", 400, 5, 20)
  spectrum_case("even steps", 300, 10, 100, flight = FALSE)
  spectrum_case("the narrowest windows", 200, 2, 1)
  spectrum_case("zeros between the peaks", 300, 6, 25, floor = 0)
  data("fiedler2009subset", package = "MALDIquant")
  serum <- trim(fiedler2009subset[[1]], c(1400, 1550))
  case("serum (Fiedler et al. 2009)", "preprocess", mz = mass(serum),
       intensity = as.double(intensity(serum)), smoothing = 10, baseline = 100)
}

random <- function() {
  spectrum_case("spectrum", sample(250:2000, 1), sample(2:20, 1), sample(100, 1),
                pick(0, 5, 1e4), pick(TRUE, FALSE))
}

run_suite("maldiquant", "MALDIquant", stored, random)
