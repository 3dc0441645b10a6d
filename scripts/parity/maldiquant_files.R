# Files in the instruments' formats, as MALDIquantForeign reads them.
source("scripts/parity/harness.R")

# Writes base64 `contents` to `paths` in a scratch folder, and reads all the spectra in it.
read_folder <- function(paths, contents) {
  scratch <- tempfile()
  on.exit(unlink(scratch, recursive = TRUE))
  for (i in seq_along(paths)) {
    path <- file.path(scratch, paths[i])
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    writeBin(base64enc::base64decode(contents[i]), path)
  }
  read <- if (basename(paths[1]) == "fid") importBrukerFlex else import
  spectra <- read(scratch, verbose = FALSE)
  list(mz = mass(spectra[[1]]), intensity = unname(sapply(spectra, intensity)))
}

files_case <- function(name, files) {
  bytes <- lapply(files, function(x) if (is.raw(x)) x else charToRaw(paste0(x, "\n", collapse = "")))
  case(name, "read_folder", paths = names(files),
       contents = unname(vapply(bytes, base64enc::base64encode, "")))
}

simulate <- function(count, points) {
  mz <- seq(runif(1, 30, 50), 60, length.out = points)^2
  replicate(count, createMassSpectrum(mz, 1000 * rexp(points)), simplify = FALSE)
}

mzml_case <- function(name, count, points = 40) {
  file <- tempfile(fileext = ".mzML")
  exportMzMl(simulate(count, points), file = file)
  files_case(name, list(a.mzML = readLines(file)))
}

mzxml_case <- function(name, count, bits, compression, points = 40) {
  spectra <- simulate(count, points)
  scans <- vapply(seq_len(count), function(i) {
    pairs <- c(rbind(mass(spectra[[i]]), intensity(spectra[[i]])))
    bytes <- writeBin(pairs, raw(), size = bits / 8, endian = "big")
    if (compression == "zlib") bytes <- memCompress(bytes, "gzip")
    sprintf(paste('<scan num="%d" msLevel="1" peaksCount="%d"><peaks precision="%d"',
                  'byteOrder="network" contentType="m/z-int" compressionType="%s"',
                  'compressedLen="%d">%s</peaks></scan>'),
            i, points, bits, compression, length(bytes), base64enc::base64encode(bytes))
  }, "")
  files_case(name, list(a.mzXML = c(
    '<?xml version="1.0"?>', '<mzXML xmlns="http://sashimi.sourceforge.net/schema_revision/mzXML_3.0">',
    sprintf('<msRun scanCount="%d">', count), scans, "</msRun></mzXML>")))
}

bruker_case <- function(name, points = 40, ...) {
  settings <- modifyList(list(
    TD = points, BYTORDA = 0, DELAY = 20000, DW = 500, ML1 = round(runif(1, 2e6, 3e6), 3),
    ML2 = round(runif(1, 200, 400), 3), ML3 = -0.0021, HPClBLo = 0, HPClBHi = 0, HPClOrd = 0,
    HPClUse = "no", Lift1 = 0, Lift2 = 0, TLift = 0, SPType = 0, NoSHOTS = 100, AQOP_m = 0), list(...))
  acqu <- c("##.SPECTROMETER TYPE= TOF", "##.IONIZATION MODE= LD+",
            sprintf("##$%s= %s ", names(settings), sapply(settings, format, digits = 15)))
  counts <- writeBin(rpois(points, 50) - 40L, raw(), size = 4,
                     endian = if (settings$BYTORDA) "big" else "little")
  files_case(name, list(`s/0_A1/1/1SLin/fid` = counts, `s/0_A1/1/1SLin/acqu` = acqu))
}

stored <- function() {
  set.seed(1)
  mzml_case("mzML", 1)
  mzml_case("mzML, three spectra", 3)
  mzxml_case("mzXML, 32 bits", 1, 32, "none")
  mzxml_case("mzXML, 64 bits, compressed, two spectra", 2, 64, "zlib")
  bruker_case("Bruker flex")
  bruker_case("Bruker flex, big-endian, linear calibration", BYTORDA = 1, ML3 = 0)
  bruker_case("Bruker flex, high-precision calibration", HPClUse = "yes", HPClOrd = 2,
              HPClBLo = 1500, HPClBHi = 3000, HPCStr = paste(
                "< V1.0CHPCData Order 2 vCoeff V1.0VectorDouble 3 -0.4 0.0009 -2e-007",
                "c2 -0.04 c0 237.6 minMass 1500 maxMass 3000 bUse 1 endCHPCData >"))
  cubic <- "V1.0CTOF2CalibrationConstants 20000 500 310.5 2400000 -0.02 0.0001 0.3 2"
  bruker_case("Bruker flex, cubic calibration",
              NTBCal = paste("<V3.0CCalibrator", cubic, cubic, ">"))
}

random <- function() {
  count <- sample(4, 1)
  points <- sample(30:500, 1)
  pick(mzml_case("mzML", count, points),
       mzxml_case("mzXML", count, pick(32, 64), pick("none", "zlib"), points),
       bruker_case("Bruker flex", points, BYTORDA = pick(0, 1), DW = pick(1, 20, 100)))
}

run_suite("maldiquant_files", c("MALDIquant", "MALDIquantForeign"), stored, random)
