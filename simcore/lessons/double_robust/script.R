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

# One dataset's errors, and whether each interval contains the truth. NULL if it cannot be fitted.
analyse <- function(rows) {
  A <- rows$A
  Y <- rows$Y
  e <- fitted(suppressWarnings(glm(A ~ {{ propensity[0] }}, binomial, rows, epsilon = 1e-12, maxit = 50))){{ propensity[1] }}
  outcome <- lm(Y ~ {{ outcome[0] }}, rows){{ outcome[1] }}
  if (min(e, 1 - e) < 1e-10 || anyNA(coef(outcome))) return(NULL)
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
  error <- colMeans(scores) - truth
  se <- apply(scores, 2, sd) / sqrt(nrow(rows))
  cbind(error, hit = abs(error) <= qnorm((1 + level) / 2) * se)
}
