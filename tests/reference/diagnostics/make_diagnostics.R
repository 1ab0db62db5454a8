# Writes diagnostics.json from ../../../datasets with R, independently of any Python code.
# Run from this folder; needs jsonlite, FactoMineR and missMDA.
suppressMessages({library(jsonlite); library(FactoMineR); library(missMDA)})

read <- function(name, ...) read.csv(file.path("../../../datasets", name), check.names = FALSE, ...)

# Correlation PCA of x with k components kept; `extra` holds supplementary variables.
diagnose <- function(x, extra, k) {
  fit <- prcomp(x, scale. = TRUE)
  kept <- fit$x[, 1:k]
  both <- PCA(cbind(x, extra), quanti.sup = ncol(x) + seq_len(ncol(extra)), ncp = ncol(x), graph = FALSE)
  # Every seventeenth cell, counted along the rows and starting with the first, is blanked.
  gaps <- as.matrix(x)
  gaps[matrix(seq_along(gaps) %% 17 == 1, nrow(x), byrow = TRUE)] <- NA
  list(k = k, columns = colnames(x), extra = I(colnames(extra)),
       supplementary = both$quanti.sup$cor, row_cos2 = both$ind$cos2, row_contributions = both$ind$contrib,
       t2 = unname(mahalanobis(kept, FALSE, cov(kept))), q = unname(rowSums(fit$x[, -(1:k)]^2)),
       varimax = unclass(varimax(fit$rotation[, 1:k] %*% diag(fit$sdev[1:k]), eps = 1e-14)$loadings),
       imputed = imputePCA(gaps, ncp = k, threshold = 1e-16, maxiter = 1e5)$completeObs)
}

if (sys.nframe() == 0) {
  cars <- read("mtcars.csv", row.names = 1)
  write_json(list(mtcars = diagnose(cars[, -1], cars[, 1, drop = FALSE], 3)),
             "diagnostics.json", digits = 12, auto_unbox = TRUE)
}
