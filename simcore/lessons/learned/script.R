# The process. The average effect of A on Y is 2.
truth <- 2
grid <- (1:200 - 0.5) / 200
draw <- function(n) {
  point <- sample(200, n, replace = TRUE)
  X <- grid[point]
  A <- rbinom(n, 1, plogis(1.5 * sin(2 * pi * X)))
  Y <- X + 2 * sin(2 * pi * X) + A * (2 + cos(2 * pi * X)) + rnorm(n)
  data.frame(point, A, Y, fold = rep_len(1:5, n))
}

# The learner: at each point of the grid, a weighted average of the values at these points.
bandwidth <- {{ study.bandwidth[0] }}
closeness <- exp(-abs(outer(grid, grid, "-")) / bandwidth)
learn <- function(values, point) {
  totals <- rowsum(c(values, numeric(200)), c(point, 1:200))
  (closeness %*% totals) / (closeness %*% tabulate(point, 200))
}
cross_fit <- {{ "TRUE" if study.cross_fit[0] else "FALSE" }}

# One dataset's errors, and whether each interval contains the truth. NULL if it cannot be fitted.
analyse <- function(rows) {
  A <- rows$A
  Y <- rows$Y
  e <- m1 <- m0 <- numeric(nrow(rows))
  for (k in if (cross_fit) 1:5 else 0) {
    seen <- rows$fold != k  # there is no fold 0, so without cross-fitting the learner sees every row
    judged <- if (cross_fit) !seen else seen
    at <- rows$point[judged]
    e[judged] <- learn(A[seen], rows$point[seen])[at]
    m1[judged] <- learn(Y[seen & A == 1], rows$point[seen & A == 1])[at]
    m0[judged] <- learn(Y[seen & A == 0], rows$point[seen & A == 0])[at]
  }
  if (anyNA(m1 + m0)) return(NULL)
  e <- pmin(pmax(e, 0.025), 0.975)
  w1 <- A / e
  w0 <- (1 - A) / (1 - e)
  score <- function(m1, m0) m1 - m0 + w1 * (Y - m1) - w0 * (Y - m0)

  # TMLE first moves each arm's predictions by its weighted mean residual.
  scores <- cbind(AIPW = score(m1, m0),
                  TMLE = score(m1 + weighted.mean(Y - m1, w1), m0 + weighted.mean(Y - m0, w0)))
  error <- c(Plugin = mean(m1 - m0), colMeans(scores)) - truth
  se <- c(NA, apply(scores, 2, sd) / sqrt(nrow(rows)))  # the plug-in has no valid standard error
  cbind(error, hit = abs(error) <= qnorm((1 + level) / 2) * se)
}
