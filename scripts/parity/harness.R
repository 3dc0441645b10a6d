# Runs cases through an original and writes their inputs and outputs as gzipped JSON lines.
#
# A suite sources this file and ends with `run_suite(name, packages, stored, random)`:
#   stored()  makes each stored case with `case("what it shows", "function.name", arg = ...)`
#   random()  makes one case the same way, from the random stream
#
#   Rscript scripts/parity/ccm.R                     rewrites reference_outputs/ccm.jsonl.gz
#   Rscript scripts/parity/ccm.R FILE FIRST LAST     writes the random cases of those seeds
#
# The environment sets the session, which the file records as the arguments of `like_r`:
#   PARITY_LOCALE=en_US   sorts text as most users' R does, in place of the C locale
#   PARITY_ROUNDING=1     samples as R did before 3.6
#   R_LIBS=FOLDER         finds another version of an original first, such as PRPS 1.0.0
# With all three, and PRPS 1.0.0, a suite's `older()` rewrites its file in reference_outputs/older.

LOCALE <- Sys.getenv("PARITY_LOCALE", "C")
ROUNDING <- nzchar(Sys.getenv("PARITY_ROUNDING"))
stopifnot(nzchar(Sys.setlocale("LC_COLLATE", if (LOCALE == "C") "C" else "en_US.UTF-8")))
if (LOCALE != "C") icuSetCollate(locale = LOCALE)
if (ROUNDING) suppressWarnings(RNGkind(sample.kind = "Rounding"))
suite <- new.env()

json_text <- function(x) ifelse(is.na(x), "null", encodeString(x, quote = '"'))
json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")
json_object <- function(fields) {
  paste0("{", paste0(json_text(names(fields)), ":", fields, collapse = ","), "}")
}

json_numbers <- function(x) {
  text <- sub("Inf", "Infinity", sprintf("%.17g", as.double(x)), fixed = TRUE)
  replace(text, is.na(x), "null")
}

# Any R value, with the attributes that the ports reproduce.
json <- function(x) {
  if (is.null(x) || is.function(x) || is.language(x) || is.environment(x)) return("null")
  kind <- if (is.factor(x)) "factor" else if (is.data.frame(x)) "frame" else typeof(x)
  values <- if (is.list(x)) vapply(unclass(x), json, "") else
    if (is.character(x)) json_text(x) else json_numbers(unclass(x))
  json_object(c(
    kind = json_text(kind),
    values = json_array(values),
    names = if (!is.null(names(x))) json_array(json_text(names(x))),
    levels = if (is.factor(x)) json_array(json_text(levels(x))),
    dim = if (is.array(x)) json_array(dim(x)),
    dimnames = if (is.array(x) && !is.null(dimnames(x))) json(dimnames(x)),
    rows = if (is.data.frame(x) && .row_names_info(x) > 0) json_array(json_text(rownames(x)))
  ))
}

# An argument's number in the file. Cases that share their data store it once.
input_number <- function(x) {
  text <- json(x)
  if (!text %in% suite$inputs) {
    suite$inputs <- c(suite$inputs, text)
    writeLines(json_object(c(input = text)), suite$file)
  }
  suite$earlier_inputs + match(text, suite$inputs) - 1
}

# The call runs in a child process, because the originals hang or crash on some inputs.
attempt <- function(call, args) {
  job <- parallel::mcparallel(silent = TRUE, mc.set.seed = FALSE, {
    grDevices::pdf(NULL)
    sink(file(nullfile(), "w"), type = "message")
    tryCatch(c(result = json(suppressMessages(suppressWarnings(do.call(call, args))))),
             error = function(e) c(failure = json_text(conditionMessage(e))))
  })
  outcome <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = suite$seconds))
  if (is.null(outcome)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
    return(c(failure = json_text("time limit")))
  }
  if (is.null(outcome[[1]])) c(failure = json_text("crash")) else outcome[[1]]
}

case <- function(.name, .call, ...) {
  args <- list(...)
  inputs <- json_object(vapply(args, input_number, 0))
  name <- paste0(suite$prefix, .name)
  fields <- c(name = json_text(name), call = json_text(.call), args = inputs, attempt(.call, args))
  writeLines(json_object(fields), suite$file)
}

run_suite <- function(name, packages, stored, random, seconds = 10, older = NULL) {
  for (package in packages) suppressMessages(library(package, character.only = TRUE))
  given <- commandArgs(trailingOnly = TRUE)
  prps <- if ("PRPS" %in% packages) as.character(packageVersion("PRPS"))
  if (!length(given) && (ROUNDING || LOCALE != "C" || identical(prps, "1.0.0"))) {
    if (is.null(older)) return(invisible())
    stopifnot(ROUNDING, LOCALE == "en_US", is.null(prps) || prps == "1.0.0")
    name <- paste0("older/", name)
    stored <- older
  }
  path <- if (length(given)) given[1] else sprintf("reference_outputs/%s.jsonl.gz", name)
  suite$file <- gzfile(path, "w", compression = if (length(given)) 1 else 9)
  on.exit(close(suite$file))
  suite$seconds <- seconds
  suite$earlier_inputs <- 0
  suite$inputs <- NULL
  versions <- c(R = as.character(getRversion()),
                vapply(packages, function(p) as.character(packageVersion(p)), ""))
  session <- c(r = if (ROUNDING) "3.5" else versions[["R"]], prps = prps, locale = LOCALE)
  header <- c(versions = json_object(json_text(versions)), session = json_object(json_text(session)))
  writeLines(json_object(header), suite$file)
  if (!length(given)) return(invisible(stored()))
  for (seed in as.integer(given[2]):as.integer(given[3])) {
    suite$prefix <- sprintf("seed %d: ", seed)
    suite$earlier_inputs <- suite$earlier_inputs + length(suite$inputs)
    suite$inputs <- NULL
    set.seed(seed)
    random()
  }
}

# One of the arguments, at random. Only the chosen one is evaluated.
pick <- function(...) ...elt(sample.int(...length(), 1))

# Genes x samples around a shared profile, where a third of the genes differ between classes.
simulate_expression <- function(genes, classes, effect = 1.5, scale = 1, offset = 0,
                                digits = NULL, gaps = 0, constant = 0) {
  codes <- as.integer(factor(classes, exclude = NULL))
  shifts <- matrix(rnorm(genes * max(codes)), genes) * (runif(genes) < 1 / 3) * effect
  noise <- matrix(rnorm(genes * length(codes)), genes) * runif(genes, 0.5, 1.5)
  x <- rnorm(genes) + shifts[, codes, drop = FALSE] + noise
  if (!is.null(digits)) x <- round(x, digits)
  x[sample.int(genes, constant), ] <- 1
  x[runif(length(x)) < gaps] <- NA
  dimnames(x) <- list(paste0("g", seq_len(genes)), paste0("s", seq_along(codes)))
  x * scale + offset
}
