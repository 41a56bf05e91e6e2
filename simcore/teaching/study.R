# From Nuisance Lab. R has its own random numbers, so the results agree within Monte Carlo error.
set.seed({{ seed }})
n <- {{ n }}
replicates <- {{ replicates }}
level <- {{ study.level }}

{{ body }}
results <- Filter(length, replicate(replicates, analyse(draw(n)), simplify = FALSE))
if (!length(results)) stop("No dataset could be fitted. Raise n.")
error <- do.call(cbind, lapply(results, function(result) result[, "error"]))
hit <- do.call(cbind, lapply(results, function(result) result[, "hit"]))
performance <- data.frame(fitted = ncol(hit), coverage = rowMeans(hit), bias = rowMeans(error),
                          empirical_sd = apply(error, 1, sd), row.names = rownames(results[[1]]))
print(performance, digits = 3)
