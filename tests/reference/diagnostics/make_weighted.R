# Writes weighted.json from ../../../datasets with R, independently of any Python code.
# Run from this folder; needs jsonlite and FactoMineR.
suppressMessages({library(jsonlite); library(FactoMineR)})

cars <- read.csv("../../../datasets/mtcars.csv", row.names = 1)
# Arbitrary weights. Fuel economy and the number of gears are supplementary.
weights <- sqrt(seq_len(nrow(cars))) + 3 * cars$am
columns <- c("cyl", "disp", "hp", "drat", "wt", "qsec")
table <- cbind(cars[columns], mpg = cars$mpg, gear = factor(cars$gear))

analyse <- function(scale) {
  fit <- PCA(table, scale.unit = scale, row.w = weights, quanti.sup = 7, quali.sup = 8, ncp = 6, graph = FALSE)
  list(center = unname(fit$call$centre), eigenvalues = unname(fit$eig[, 1]), loadings = fit$svd$V,
       scores = fit$ind$coord, correlations = fit$var$cor, row_cos2 = fit$ind$cos2,
       row_contributions = fit$ind$contrib, supplementary = fit$quanti.sup$cor,
       category_means = fit$quali.sup$coord)
}

write_json(list(columns = columns, weights = weights, scaled = analyse(TRUE), unscaled = analyse(FALSE)),
           "weighted.json", digits = NA)
