# Freezes R's answers on small simulated inputs, so that the tests need no R.
# In this folder: Rscript generate.R [lda] [svm] [lasso] [sam]   (by default all; needs jsonlite)

simulate <- function(sizes, p) {
  y <- rep(seq_along(sizes) - 1, sizes)
  x <- matrix(rnorm(length(y) * p), ncol = p) + rnorm(length(y)) / 2 + outer(y, rnorm(p, sd = 0.6))
  list(x = round(sweep(x, 2, exp(rnorm(p, sd = 0.7)), "*"), 3), y = y)
}

lda_case <- function(sizes) {
  d <- simulate(sizes, 6)
  scores <- prcomp(d$x)$x
  prior <- rep(1 / length(sizes), length(sizes))
  fit <- function(k, ...) MASS::lda(scores[, 1:k, drop = FALSE], d$y, prior = prior, ...)
  c(d, list(
    posterior = lapply(1:6, function(k) unname(predict(fit(k), scores[, 1:k, drop = FALSE])$posterior)),
    left_out = lapply(1:6, function(k) unname(fit(k, CV = TRUE)$posterior))
  ))
}

lasso_case <- function(sizes, p) {
  d <- simulate(sizes, p)
  d$x[, 2] <- 1       # a constant feature
  d$x[, 5] <- d$x[, 4] # and a repeated one
  fit <- lars::lars(d$x, d$y, type = "lasso")
  at <- function(...) predict(fit, s = 0:10 / 10, mode = "fraction", ...)
  new <- simulate(c(2, 2), p)$x
  c(d, list(
    new = new, predicted = unname(at(newx = new)$fit), drops = sum(unlist(fit$actions) < 0),
    coefficients = unname(at(type = "coefficients")$coefficients)
  ))
}

sam_case <- function(p) {
  d <- simulate(c(5, 4), p)
  data <- list(x = t(d$x), y = d$y + 1, logged2 = TRUE)
  invisible(capture.output(fit <- samr::samr(data, resp.type = "Two class unpaired", nperms = 10)))
  c(d, list(d = unname(fit$tt), s0 = unname(fit$s0)))
}

svm_case <- function() {
  d <- simulate(c(19, 11), 5)
  weights <- 30 / (2 * table(d$y))
  # The first sample is a control, so e1071's decision values are positive for controls.
  fit <- e1071::svm(d$x, factor(d$y), class.weights = weights, tolerance = 1e-7)
  new <- simulate(c(4, 4), 5)$x
  c(d, list(new = new, decision = -as.vector(attr(predict(fit, new, decision.values = TRUE), "decision.values"))))
}

jobs <- list(
  lda = list("MASS", function() list(lda_case(c(14, 5)), lda_case(c(8, 9, 6)))),
  svm = list("e1071", function() list(svm_case())),
  lasso = list("lars", function() list(lasso_case(c(12, 10), 50), lasso_case(c(20, 15), 12))),
  sam = list("samr", function() list(sam_case(60), sam_case(640)))
)
wanted <- commandArgs(trailingOnly = TRUE)
for (name in if (length(wanted)) wanted else names(jobs)) {
  set.seed(0)
  package <- jobs[[name]][[1]]
  versions <- c(R.version.string, paste(package, packageVersion(package)))
  answers <- list(versions = versions, cases = jobs[[name]][[2]]())
  jsonlite::write_json(answers, paste0(name, ".json"), digits = I(10), auto_unbox = TRUE)
}
