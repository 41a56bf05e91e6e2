# The process.{{ " Each rnorm(1, ...) is a coefficient, drawn afresh for every dataset." if random }}
draw <- function(n) {
{% for equation in equations %}
  {{ equation }}
{% endfor %}
  data.frame(list({% for name in [outcome] + terms %}{{ name }} = {{ name }}{{ ", " if not loop.last }}{% endfor %}))
}

# The truth: each term's {{ target }} effect on {{ outcome }}. If you change the process, change these too.
truth <- unlist(list({{ truths }}))

# One dataset's errors, and whether each interval contains its truth. NULL if it cannot be fitted.
analyse <- function(rows) {
  fit <- lm({{ outcome }} ~ {{ terms|join(" + ") }}, data = rows)
  if (anyNA(coef(fit))) return(NULL)
  interval <- confint(fit, names(truth), level)
  cbind(error = coef(fit)[names(truth)] - truth, hit = interval[, 1] <= truth & truth <= interval[, 2])
}
