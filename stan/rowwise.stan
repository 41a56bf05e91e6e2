// Linear regression, one likelihood term for each row. Read this one first:
// fast.stan has the same posterior, and the tests hold it to that.
data {
  int<lower=1> N;
  int<lower=1> K;
  matrix[N, K] X;
  vector[N] y;

  // The exact study scales its priors to the data. Calibration fixes them.
  real alpha_mean;                // mean(y)
  real<lower=0> alpha_sd;         // 2 sd(y)
  vector<lower=0>[K] beta_sd;     // 2 sd(y) / sd(x_k)
  real<lower=0> sigma_rate;       // 1 / sd(y)
}
transformed data {
  row_vector[K] x_mean = rep_row_vector(1.0 / N, N) * X;
  matrix[N, K] centred = X - rep_matrix(x_mean, N);
}
parameters {
  real alpha;                     // the outcome at the predictors' means
  vector[K] beta;
  real<lower=0> sigma;
}
model {
  alpha ~ normal(alpha_mean, alpha_sd);
  beta ~ normal(0, beta_sd);
  sigma ~ exponential(sigma_rate);
  y ~ normal_id_glm(centred, alpha, beta, sigma);
}
generated quantities {
  real intercept = alpha - x_mean * beta;
}
