# The process. The average effect of A on Y is {{ "%g" % study.process.effect }}.
truth <- {{ "%g" % study.process.effect }}
draw <- function(n) {
{% if study.design == "kang-schafer" %}
  Z1 <- rnorm(n); Z2 <- rnorm(n); Z3 <- rnorm(n); Z4 <- rnorm(n)
  A <- rbinom(n, 1, plogis(-Z1 + 0.5 * Z2 - 0.25 * Z3 - 0.1 * Z4))
  Y <- 210 + truth * A + 27.4 * Z1 + 13.7 * (Z2 + Z3 + Z4) + rnorm(n, sd = {{ study.outcome_sd }})
  # The right models use Z1 to Z4. The wrong ones see only these transformations.
  data.frame(Y, A, Z1, Z2, Z3, Z4, X1 = exp(Z1 / 2), X2 = Z2 / (1 + exp(Z1)) + 10,
             X3 = (Z1 * Z3 / 25 + 0.6)^3, X4 = (Z2 + Z4 + 20)^2)
{% else %}
{% set hidden = plus(study.confounding, "U") if study.confounding else "" %}
  X1 <- sample(c(-1, 1), n, replace = TRUE)
  X2 <- sample(c(-1, 1), n, replace = TRUE)
{% if hidden %}
  U <- sample(c(-1, 1), n, replace = TRUE)  # hidden
{% endif %}
  A <- rbinom(n, 1, plogis(-0.2{{ plus(study.steepness, "(0.7 * X1 - 0.5 * X2)") }}{{ plus(study.propensity_interaction, "X1 * X2") }}{{ hidden }}))
  Y <- 1 + 0.5 * X1 - 0.25 * X2 + A * (truth{{ plus(study.outcome_interaction, "X1 * X2") }}){{ hidden }} + rnorm(n, sd = {{ study.outcome_sd }})
  data.frame(Y, A, X1, X2)
{% endif %}
}

{% if study.resampled %}
# One dataset's estimates. NULL if it cannot be fitted.
estimate <- function(rows) {
{% else %}
# One dataset's errors, and whether each interval contains the truth. NULL if it cannot be fitted.
analyse <- function(rows) {
{% endif %}
  A <- rows$A
  Y <- rows$Y
  propensity <- suppressWarnings(glm(A ~ {{ propensity[0] }}, binomial, rows, epsilon = 1e-12, maxit = 50)){{ propensity[1] }}
  outcome <- lm(Y ~ {{ outcome[0] }}, rows){{ outcome[1] }}
  e <- fitted(propensity)
  if (min(e, 1 - e) < 1e-10 || anyNA(c(coef(propensity), coef(outcome)))) return(NULL)
{% if study.bound %}
  e <- pmin(pmax(e, {{ study.bound }}), 1 - {{ study.bound }})
{% endif %}
  effect <- predict(outcome, transform(rows, A = 1)) - predict(outcome, transform(rows, A = 0))
  residual <- Y - fitted(outcome)
  H <- A / e - (1 - A) / (1 - e)  # the clever covariate

  # Each method's estimate is the mean of a score for every row. TMLE first moves the fit by epsilon * H.
  epsilon <- sum(H * residual) / sum(H^2)
  scores <- cbind(AIPW = effect + H * residual,
                  TMLE = effect + epsilon * (1 / e + 1 / (1 - e)) + H * (residual - epsilon * H))
{% if study.resampled %}
  colMeans(scores)
}

# Its errors, and whether each interval contains the truth. The bootstrap refits both models to each resample.
analyse <- function(rows) {
  error <- estimate(rows) - truth
  if (!length(error)) return(NULL)
  again <- do.call(rbind, replicate({{ resamples }}, estimate(rows[sample(nrow(rows), replace = TRUE), ]), simplify = FALSE))
  if (NROW(again) < {{ fewest }}) return(NULL)
  se <- apply(again, 2, sd)
{% elif study.interval == "sandwich" %}
  error <- colMeans(scores) - truth

  # The stacked sandwich adds each row's influence by way of epsilon (k) and of both models' coefficients.
  k <- c(1, sum(1 / e + 1 / (1 - e)) / sum(H^2))
  scores[, "TMLE"] <- scores[, "TMLE"] + (k[2] - 1) * H * (residual - epsilon * H)
  by_log_odds <- cbind((1 - abs(H)) * residual,
                       epsilon * (1 / (1 - e) - 1 / e) + k[2] * (1 - abs(H)) * (residual - 2 * epsilon * H))
{% if study.bound %}
  by_log_odds[e != fitted(propensity), ] <- 0  # a clipped weight has no derivative
{% endif %}
  X <- model.matrix(propensity)
  W <- model.matrix(outcome)
  contrast <- model.matrix(formula(outcome), transform(rows, A = 1)) - model.matrix(formula(outcome), transform(rows, A = 0))
  scores <- scores + (A - fitted(propensity)) * X %*% vcov(propensity) %*% crossprod(X, by_log_odds) +
    residual * W %*% summary(outcome)$cov.unscaled %*% (colSums(contrast) - crossprod(W, H %o% k))
  se <- sqrt(colSums(scale(scores, scale = FALSE)^2)) / nrow(rows)
{% else %}
  error <- colMeans(scores) - truth
  se <- apply(scores, 2, sd) / sqrt(nrow(rows))
{% endif %}
  cbind(error, hit = abs(error) <= qnorm((1 + level) / 2) * se)
}
