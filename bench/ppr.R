# Rscript ppr.R TRAIN TEST COLUMNS TERMS
# TRAIN holds doubles, a column at a time, with the response last. Prints the seconds, then the predictions.
# With TERMS = 0, every fifth row chooses the size and the smoother, and the choice is refitted.
arguments <- commandArgs(trailingOnly = TRUE)
inputs <- as.integer(arguments[3])
size <- as.integer(arguments[4])
read_table <- function(file, width) matrix(readBin(file, "numeric", n = file.size(file) %/% 8), ncol = width)
train <- read_table(arguments[1], inputs + 1)
x <- train[, 1:inputs, drop = FALSE]
y <- train[, inputs + 1]

pursue <- function(keep, size, method) ppr(x[keep, ], y[keep], nterms = size, max.terms = size + 2, sm.method = method)

tuned <- function() {
  keep <- seq(length(y)) %% 5 != 0
  best <- list(error = Inf)
  for (method in if (length(y) < 10000) c("supsmu", "gcvspline") else "supsmu") {
    for (size in c(1, 2, 3, 5, 8)) {
      model <- try(pursue(keep, size, method), silent = TRUE)
      error <- if (inherits(model, "try-error")) NA else sum((y[!keep] - predict(model, x[!keep, ]))^2)
      if (isTRUE(error < best$error)) best <- list(error = error, size = size, method = method)
    }
  }
  pursue(TRUE, best$size, best$method)
}

seconds <- system.time(model <- if (size == 0) tuned() else pursue(TRUE, size, "supsmu"))[["elapsed"]]
writeLines(format(c(seconds, predict(model, read_table(arguments[2], inputs))), digits = 17))
