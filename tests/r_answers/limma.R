# Freezes limma-trend's answers on small simulated inputs. In this folder: Rscript limma.R
set.seed(0)

limma_case <- function(sizes, p, age = FALSE, paired = FALSE, gaps = 0, scatter = 0.5) {
  class <- factor(rep(seq_along(sizes) - 1, sizes))
  n <- length(class)
  sheet <- data.frame(class = class, age = round(rnorm(n, 50, 10)), patient = factor(sequence(sizes)))
  level <- runif(p, 2, 14)
  x <- level + matrix(rnorm(p * n), p) * exp(rnorm(p, -level / 10, scatter)) + outer(rnorm(p, sd = 0.5), as.integer(class))
  x[sample(length(x), gaps)] <- NA
  x <- round(x, 3)
  # Each sample's median ratio to the mean, over the miRNAs that at least nine in ten samples have.
  normalized <- sweep(x, 2, apply((x - rowMeans(x, na.rm = TRUE))[rowMeans(!is.na(x)) >= 0.9, ], 2, median, na.rm = TRUE))
  design <- model.matrix(reformulate(c("class", if (age) "age", if (paired) "patient")), sheet)
  fit <- limma::eBayes(limma::lmFit(if (p >= 30) normalized else x, design), trend = TRUE)
  tables <- lapply(2:length(sizes), function(k) limma::topTable(fit, k, Inf, sort.by = "none", confint = TRUE))
  answers <- do.call(rbind, tables)[c("logFC", "CI.L", "CI.R", "t", "P.Value")]
  list(
    x = t(x), y = as.integer(class) - 1, age = if (age) sheet$age else FALSE, paired = paired,
    prior_df = min(fit$df.prior, 1e9), answers = unname(as.matrix(answers))
  )
}

cases <- list(
  limma_case(c(3, 3), 60),
  limma_case(c(6, 5, 4), 40, age = TRUE),
  limma_case(c(5, 5), 40, paired = TRUE, age = TRUE),
  limma_case(c(7, 7), 40, gaps = 25),
  limma_case(c(4, 4), 12),
  limma_case(c(4, 4), 4),
  limma_case(c(3, 3), 30, scatter = 0)
)
versions <- c(R.version.string, paste("limma", packageVersion("limma")))
jsonlite::write_json(list(versions = versions, cases = cases), "limma.json", digits = I(10), auto_unbox = TRUE, na = "null")
