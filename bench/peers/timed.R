# timed.R kohonen|lvq1 DATA SIZE EPOCHS: times R's kohonen or class package, and prints as timed.py does.
a <- commandArgs(TRUE)
d <- read.csv(a[2])
y <- factor(d[[ncol(d)]])
X <- apply(as.matrix(d[-ncol(d)]), 2, function(v) (v - min(v)) / max(diff(range(v)), 1e-300))
size <- as.integer(a[3])
epochs <- as.integer(a[4])
set.seed(1)
if (a[1] == "lvq1") {
  book <- class::lvqinit(X, y, size = size)
  s <- system.time(book <- class::lvq1(X, y, book, niter = epochs * nrow(X)))
  q <- mean(class::lvqtest(book, X) == y)
} else {
  grid <- kohonen::somgrid(size, size, "rectangular", "gaussian")
  s <- system.time(m <- kohonen::som(X, grid, rlen = epochs, mode = "online", keep.data = FALSE))
  W <- m$codes[[1]]
  q <- mean(sqrt(rowSums((X - W[max.col(sweep(2 * X %*% t(W), 2, rowSums(W^2)), "first"), ])^2)))
}
cat(sprintf('{"seconds": %g, "quality": %g}\n', s[["elapsed"]], q))
