# forecast.R FILE PERIOD HORIZON: mean absolute error of R's forecasters on the file's last HORIZON values.
suppressMessages(library(forecast))
a <- commandArgs(TRUE)
h <- as.integer(a[3])
v <- read.csv(a[1])[[2]]
y <- ts(head(v, -h), frequency = as.integer(a[2]))
set.seed(1)
mae <- function(f) mean(abs(as.numeric(f$mean) - tail(v, h)))
cat(sprintf('{"naive": %.4g, "nnetar": %.4g, "ets": %.4g, "arima": %.4g}\n', mae(snaive(y, h)),
  mae(forecast(nnetar(y), h = h)), mae(forecast(ets(y), h = h)), mae(forecast(auto.arima(y), h = h))))
