# ppc's file readers, and its two functions for file names.
source("scripts/parity/harness.R")

# Writes `texts` to `paths` in a scratch folder, and calls a reader there.
read_files <- function(reader, paths, texts, folder, batches = NULL, mz = NULL) {
  scratch <- tempfile()
  on.exit(unlink(scratch, recursive = TRUE))
  for (i in seq_along(paths)) {
    path <- file.path(scratch, paths[i])
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    cat(texts[i], file = path)
  }
  setwd(scratch)
  # Three of the readers list their files with the shell's ls.
  Sys.setenv(LC_ALL = Sys.getlocale("LC_COLLATE"))
  do.call(reader, Filter(Negate(is.null), list(folder, batches = batches, mz = mz)))
}

as_text <- function(lines, comments) {
  if (comments) lines <- c("# exported", paste(lines[1], "# first"), "", lines[-1])
  paste0(lines, "\n", collapse = "")
}

raw_text <- function(points, low = 1000, step = 2, jitter = 0, order = "up", repeats = 0,
                     gaps = 0, scale = 100, offset = 0, digits = 3, extra = FALSE,
                     comments = FALSE) {
  mz <- round(low + step * (seq_len(points) + runif(points, -jitter, jitter)), 4)
  mz <- sort(c(mz, sample(mz, repeats)))
  mz <- switch(order, up = mz, down = rev(mz), mixed = sample(mz))
  intensity <- round(offset + scale * rexp(length(mz)), digits)
  intensity[1 + sample.int(length(mz) - 2, gaps)] <- NA
  as_text(paste0(mz, ",", intensity, if (extra) ",0.5"), comments)
}

peak_text <- function(peaks, sorted = TRUE, below_zero = 0, scale = 100, digits = 2,
                      blank = " ", comments = FALSE) {
  mz <- round(c(-seq_len(below_zero) + 1, exp(runif(peaks, 5, 10))), digits)
  mz <- if (sorted) sort(mz) else sample(mz)
  height <- signif(scale * rexp(length(mz)), 5)
  as_text(paste(mz, height, 1, 0.5, "x", 0, 7, sep = blank), comments)
}

reader_case <- function(name, reader, dirs, files, text, ...) {
  names <- c("p10.csv", "p2.csv", "B.1.txt", "a_3", "Z.dat")[seq_len(files)]
  paths <- c(t(outer(dirs, names, file.path)))
  texts <- c(replicate(length(paths), text()), "hidden")
  paths <- c(paths, file.path(dirs[1], ".DS_Store"))
  case(name, "read_files", reader = reader, paths = paths, texts = texts, ...)
}

raw_case <- function(name, text, files = 3, mz = NULL, batches = c("b2", "b1")) {
  reader_case(name, "ppc.read.raw.batch", file.path("d", batches), files, text,
              folder = "d", batches = batches, mz = mz)
}

flat_raw_case <- function(name, text, mz, files = 3, folders = "d") {
  reader_case(name, "ppc.read.raw.nobatch", folders, files, text, folder = folders, mz = mz)
}

peak_case <- function(name, text, files = 3, batches = NULL) {
  reader <- if (is.null(batches)) "ppc.read.peaks.nobatch" else "ppc.read.peaks.batch"
  folders <- if (is.null(batches)) "d" else file.path("d", batches)
  reader_case(name, reader, folders, files, text, folder = "d", batches = batches)
}

stored <- function() {
  set.seed(1)
  grid <- seq(995, 1050, by = 1.7)
  raw_case("one grid", function() raw_text(20))
  raw_case("shifted grids", function() raw_text(20, jitter = 0.4), files = 5)
  raw_case("a given grid", function() raw_text(20, jitter = 0.4), mz = grid)
  raw_case("falling m/z", function() raw_text(15, jitter = 0.4, order = "down"))
  raw_case("unsorted, with repeats", function() raw_text(15, order = "mixed", repeats = 4))
  raw_case("gaps", function() raw_text(15, gaps = 3))
  raw_case("whole numbers", function() raw_text(15, digits = 0), batches = "only")
  raw_case("m/z from below zero", function() raw_text(15, low = -9, jitter = 0.3), files = 1)
  raw_case("comments and a third column", function() raw_text(9, extra = TRUE, comments = TRUE))
  raw_case("whole numbers, repeats and a third column",
           function() raw_text(8, digits = 0, repeats = 2, extra = TRUE), files = 1)
  flat_raw_case("one folder", function() raw_text(20, jitter = 0.4, offset = 1e6), grid)
  flat_raw_case("two folders, out of order", function() raw_text(20, scale = 1e-6, digits = 12), rev(grid),
                folders = c("control", "cancer"))
  peak_case("peaks", function() peak_text(8), files = 5)
  peak_case("unsorted peaks, some below zero", function() peak_text(8, FALSE, below_zero = 2))
  peak_case("peaks with tabs and comments", function() peak_text(5, blank = "\t", comments = TRUE))
  peak_case("peaks in batches", function() peak_text(6, digits = 0), batches = c("b2", "b1"))
  names <- c("d/a.b.csv", "/x.1/y/p 7.txt", "d/.hidden", "d/end.", "../up.tar.gz")
  for (call in c("ppc.remove.suffix", "ppc.remove.beforeslash.and.suffix")) {
    case(paste(call, "of one name"), call, x = names[1])
    case(paste(call, "of several"), call, x = names)
  }
}

random_name <- function() {
  word <- function() paste(sample(c(letters[1:4], 1:3, ".", " ", "-"), sample(5, 1)), collapse = "")
  paste0(paste(replicate(sample(2:4, 1), word()), collapse = "/"), pick(".csv", ".txt", ".", ".1"))
}

random <- function() {
  files <- sample(5, 1)
  batches <- sample(c("b1", "b2", "pH9"), sample(3, 1))
  raw <- list(points = sample(10:200, 1), low = pick(-5, 20, 1000, 1e5), step = pick(0.01, 1, 7),
              jitter = pick(0, 0.4), order = pick("up", "up", "down", "mixed"),
              repeats = pick(0, 3), gaps = pick(0, 0, 2), scale = pick(10, 1e3, 1e7),
              offset = pick(0, 0, 1e6), digits = pick(0, 3, 8), extra = pick(FALSE, TRUE),
              comments = pick(FALSE, TRUE))
  grid <- raw$low + raw$step * runif(sample(2:50, 1), -5, raw$points + 5)
  peaks <- list(peaks = sample(9:60, 1), sorted = pick(TRUE, FALSE), below_zero = pick(0, 2),
                scale = pick(1e-6, 1, 1e7), digits = pick(0, 4), blank = pick(" ", "\t", "   "),
                comments = pick(FALSE, TRUE))
  spectrum <- function() do.call(raw_text, raw)
  peak_list <- function() do.call(peak_text, peaks)
  pick(
    raw_case("raw batches", spectrum, files, pick(NULL, grid), batches),
    flat_raw_case("raw", spectrum, grid, files, pick("d", c("x", "y"), c("y", "x"))),
    peak_case("peaks", peak_list, files),
    peak_case("peak batches", peak_list, files, batches),
    case("suffix", "ppc.remove.suffix", x = replicate(files, random_name())),
    case("stem", "ppc.remove.beforeslash.and.suffix", x = replicate(files, random_name()))
  )
}

# English sorts the files' names otherwise than C does.
older <- function() {
  set.seed(1)
  raw_case("raw batches", function() raw_text(10), files = 5)
  peak_case("peaks", function() peak_text(6), files = 5)
}

run_suite("ppc_files", "ppc", stored, random, older = older)
