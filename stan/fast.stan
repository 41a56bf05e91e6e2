// The posterior of rowwise.stan, from the data's cross-products, at a cost that does not depend on N.
//
// It samples z and w, which are close to independent standard normals:
//
//   (alpha, beta) = least-squares fit + sigma * A * z,     sigma = s * exp(w / sqrt(2 * df))
//
// A * A' is the inverse of the predictors' cross-products, rotated so that the prior is diagonal too,
// and s is the least-squares residual SD. The residual sum of squares is then df * s^2 + sigma^2 * z'z.
// simcore/exact/posterior.py works out A and maps the draws back, so only these K + 2 numbers are written.
data {
  int<lower=1> P;                 // K + 1
  real<lower=0> df;               // N - P
  real<lower=0> s;
  vector[P] prior_mean;           // the prior of (alpha, beta), as a prior on sigma * z
  vector<lower=0>[P] prior_sd;
  real<lower=0> sigma_rate;
}
transformed data {
  real unit = inv_sqrt(2 * df);
}
parameters {
  vector[P] z;
  real w;
}
model {
  real log_ratio = unit * w;      // log(sigma / s)
  real ratio = exp(log_ratio);
  // The likelihood has sigma^-N, and the Jacobian sigma^(P + 1).
  target += -0.5 * (dot_self(z) + df / square(ratio)) - (df - 1) * log_ratio - sigma_rate * s * ratio;
  target += normal_lupdf((s * ratio) * z | prior_mean, prior_sd);
}
