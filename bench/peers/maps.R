# maps.R DATA COLS ROWS: the errors of kohonen's default map on standardised inputs, as means over five seeds.
a <- commandArgs(TRUE)
d <- read.csv(a[1])
X <- scale(as.matrix(d[-ncol(d)]))
grid <- kohonen::somgrid(as.integer(a[2]), as.integer(a[3]), "hexagonal")
apart <- kohonen::unit.distances(grid)
errors <- sapply(1:5, function(seed) {
  set.seed(seed)
  W <- kohonen::som(X, grid, keep.data = FALSE)$codes[[1]]
  nearness <- sweep(2 * X %*% t(W), 2, rowSums(W^2))
  first <- max.col(nearness, "first")
  nearness[cbind(seq_along(first), first)] <- -Inf
  c(mean(sqrt(rowSums((X - W[first, ])^2))), mean(apart[cbind(first, max.col(nearness, "first"))] > 1.01))
})
cat(sprintf('{"quantization_error": %g, "topographic_error": %g}\n', mean(errors[1, ]), mean(errors[2, ])))
