# What the benchmarks share: a generator of networks, measurement in a fresh process, and tables.
# Source it from the top folder of the checkout.

quick <- "--quick" %in% commandArgs(trailingOnly = TRUE)
options(cli.progress_show_after = Inf)

# The generator ----------------------------------------------------------------------------------
# It uses nothing from msgm. Zones follow x[t] = memory x[t-1] + links + shocks + forcing, and sites
# y[t] = memory y[t-1] + loading x[t] + noise, read through a noisy sensor. In a mixing zone the
# noise is partly that of the zone mate before it, a step earlier, so that the sites lead each
# other.

forcings <- c(
  "none", "driver", "two drivers", "yearly", "trend", "shared walk", "own walks", "slow rain",
  "patchy rain"
)
tail_kinds <- c("normal", "t3", "floods", "spikes")
longest_lag <- 30

# The settings of a seed, with any replaced by name. Each 36 seeds cross every forcing and tail.
network_settings <- function(seed, ...) {
  set.seed(seed)
  utils::modifyList(list(
    seed = seed, zones = sample(3:15, 1), sites = NA, steps = as.integer(500 * 8^runif(1) + 0.5),
    graph = sample(c("none", "sparse", "tree", "dense", "loop"), 1, prob = c(3, 4, 5, 6, 2)),
    kernel = sample(c("Gaussian", "skewed"), 1), noise = round(runif(1, 0.3, 1.5), 2),
    sensor = sample(c(0, 0.1, 0.3), 1),
    gaps = sample(c("none", "scattered", "outages"), 1, prob = c(2, 1, 1)),
    structure = sample(c("plain", "mixing"), 1),
    forcing = forcings[(seed - 1) %% 9 + 1], tails = tail_kinds[(seed - 1) %% 4 + 1]
  ), list(...))
}

# A network's `series`, `coords`, true `zone` of each site, true `links` and `settings`, as in
# draw_network(7, forcing = "none", steps = 2000). Each part has its own seed, so a replaced setting
# leaves the other parts as they were. `sites` is their total; NA draws 4 to 20 for each zone.
draw_network <- function(seed, ...) {
  settings <- network_settings(seed, ...)
  part <- function(number, value) {
    set.seed(1000 * seed + number)
    value
  }
  k <- settings$zones
  total <- settings$steps + 300
  memory <- part(1, runif(k, 0.2, 0.7))
  links <- part(2, draw_links(k, settings$graph, settings$kernel, memory))
  sites <- part(3, draw_sites(k, settings$sites))
  shocks <- part(4, draw_shocks(total, k, settings$tails))
  signals <- propagate(shocks + part(5, draw_forcing(total, k, settings$forcing)), memory, links)
  noise <- part(9, draw_noise(total, sites$zone, settings))
  values <- part(6, lapply(seq_len(nrow(sites)), function(i) {
    inflow <- sites$loading[i] * signals[, sites$zone[i]] + noise[[i]]
    persist(inflow, sites$memory[i])[-(1:300)] + settings$sensor * rnorm(settings$steps)
  }))
  if (settings$tails == "spikes") values <- part(7, lapply(values, add_spikes))
  values <- part(8, lapply(values, add_gaps, settings$gaps))
  links$travel_time <- true_travel_times(links, memory, sites)
  list(
    series = data.frame(
      time = as.Date("1990-01-01") + seq_len(settings$steps), stats::setNames(values, sites$site)
    ),
    coords = sites[c("site", "x", "y")], zone = sites$zone,
    links = links[c("from", "to", "gain", "travel_time")], settings = settings
  )
}

persist <- function(x, memory) as.numeric(stats::filter(x, memory, "recursive"))

# "dense" gives a zone up to three parents among the four before it, so triangles are common.
draw_pairs <- function(k, graph) {
  parents <- lapply(seq_len(k), function(to) {
    earlier <- utils::tail(seq_len(to - 1), if (graph == "dense") 4 else k)
    count <- switch(graph, none = 0, sparse = rbinom(1, 1, 0.5), dense = sample(3, 1), 1)
    earlier[sample.int(length(earlier), min(count, length(earlier)))]
  })
  pairs <- data.frame(from = unlist(parents), to = rep(seq_len(k), lengths(parents)))
  if (graph == "loop") rbind(pairs, data.frame(from = k, to = 1)) else pairs
}

# A link's `gain` is the lasting rise of its receiver for a lasting unit rise of its sender. It is
# under 1, which keeps a single loop stable.
draw_links <- function(k, graph, shape, memory) {
  links <- draw_pairs(k, graph)
  links$gain <- runif(nrow(links), 0.3, 0.9)
  lags <- seq_len(longest_lag)
  links$kernel <- lapply(links$gain * (1 - memory[links$to]), function(weight) {
    centre <- runif(1, 3, 20)
    width <- runif(1, 0.8, 3)
    density <- switch(shape,
      Gaussian = dnorm(lags, centre, width),
      skewed = dgamma(lags - centre + sqrt(2) * width, shape = 2, scale = width / sqrt(2))
    )
    weight * density / sum(density)
  })
  links
}

draw_sites <- function(k, count) {
  zone <- if (is.na(count)) rep(seq_len(k), sample(4:20, k, TRUE)) else rep_len(seq_len(k), count)
  zone <- sample(zone)
  n <- length(zone)
  data.frame(
    site = sprintf("s%05d", seq_len(n)), zone, loading = runif(n, 0.5, 1),
    memory = runif(k, 0.15, 0.55)[zone] + runif(n, -0.15, 0.15),
    x = runif(k, 0, 100)[zone] + rnorm(n, 0, 4), y = runif(k, 0, 100)[zone] + rnorm(n, 0, 4)
  )
}

draw_noise <- function(steps, zone, settings) {
  noise <- replicate(length(zone), rnorm(steps, 0, settings$noise), simplify = FALSE)
  for (mates in split(seq_along(zone), zone)[settings$structure == "mixing"]) {
    for (m in seq_along(mates)[-1]) {
      noise[[mates[m]]] <- 0.8 * noise[[mates[m]]] + 0.6 * c(0, noise[[mates[m - 1]]][-steps])
    }
  }
  noise
}

# Bursts of rain that each zone passes through two stores of its own speed. The weather is the same
# everywhere, or correlates over `reach` on a map 1 wide.
draw_rain <- function(steps, k, reach) {
  correlation <- exp(-as.matrix(dist(matrix(runif(2 * k), k))) / reach)
  weather <- matrix(rnorm(steps * k), steps) %*% chol(correlation)
  apply(pmax(weather - 0.3, 0), 2, function(rain) {
    1.5 * c(scale(persist(persist(rain, runif(1, 0, 0.7)), runif(1, 0, 0.9))))
  })
}

# A flood comes once in 300 steps and hits about half of the zones at once.
draw_shocks <- function(steps, k, tails) {
  shocks <- matrix(rnorm(steps * k), steps)
  switch(tails,
    t3 = shocks / sqrt(rchisq(steps * k, 3)),
    floods = shocks + (runif(steps) < 1 / 300) * (runif(steps * k) < 0.5) * rexp(steps * k, 0.1),
    shocks
  )
}

draw_forcing <- function(steps, k, forcing) {
  shared <- function(series) outer(series, runif(k, 0.3, 0.9))
  driver <- function() shared(persist(rnorm(steps), runif(1, 0.2, 0.8)))
  switch(forcing,
    none = 0,
    driver = driver(),
    "two drivers" = driver() + driver() * rep(sample(c(-1, 0, 1), k, TRUE), each = steps),
    yearly = shared(rep(2, steps)) * sin(outer(2 * pi * seq_len(steps) / 365.25, runif(k), "+")),
    trend = shared(seq(-3, 3, length.out = steps)),
    "shared walk" = shared(persist(rnorm(steps, 0, 0.2), 0.995)),
    "own walks" = replicate(k, cumsum(rnorm(steps, 0, 0.1))),
    "slow rain" = draw_rain(steps, k, 1e6),
    "patchy rain" = draw_rain(steps, k, 1),
    stop("Unknown forcing: ", forcing)
  )
}

propagate <- function(shocks, memory, links) {
  k <- length(memory)
  weights <- array(0, c(k, k, longest_lag))
  weights[, , 1] <- diag(memory, k)
  for (l in seq_len(nrow(links))) weights[links$to[l], links$from[l], ] <- links$kernel[[l]]
  oldest_first <- matrix(weights[, , longest_lag:1], k)
  x <- cbind(matrix(0, k, longest_lag), t(shocks))
  for (t in longest_lag + seq_len(nrow(shocks))) {
    x[, t] <- x[, t] + oldest_first %*% c(x[, t - longest_lag:1])
  }
  t(x[, -seq_len(longest_lag)])
}

add_spikes <- function(y) {
  hit <- which(runif(length(y)) < 0.002)
  y[hit] <- y[hit] + sd(y) * runif(length(hit), 5, 15) * sample(c(-1, 1), length(hit), TRUE)
  y
}

# A tenth of the values go missing, singly or in runs of 50 steps.
add_gaps <- function(y, gaps) {
  if (gaps == "none") {
    return(y)
  }
  run <- (seq_along(y) + sample(50, 1)) %/% c(scattered = 1, outages = 50)[[gaps]] + 1
  replace(y, (runif(max(run)) < 0.1)[run], NA)
}

# First moments add along a chain of filters: the kernel, the receiver's memory, and the receiver's
# mean site response less the sender's.
true_travel_times <- function(links, memory, sites) {
  delay <- function(memory) memory / (1 - memory)
  mass <- sites$loading / (1 - sites$memory)
  local <- c(rowsum(mass * delay(sites$memory), sites$zone) / rowsum(mass, sites$zone))
  centre <- vapply(links$kernel, function(kernel) weighted.mean(seq_along(kernel), kernel), 0)
  centre + delay(memory[links$to]) + local[links$to] - local[links$from]
}

# A network for timing: a tree of links, normal tails and no forcing.
plain_network <- function(sites, steps, zones, gaps = "none") {
  draw_network(1,
    sites = sites, steps = steps, zones = zones, gaps = gaps, graph = "tree", noise = 0.7,
    sensor = 0.1, forcing = "none", tails = "normal", structure = "plain"
  )
}

# Measurement ------------------------------------------------------------------------------------

rscript <- file.path(R.home("bin"), "Rscript")
one_blas_thread <- c("OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OMP_NUM_THREADS=1")

# The CPU and elapsed seconds of one call of `run`, and its value. A quick call is repeated for
# `patience` CPU seconds, in batches long enough for the clock, and the best batch counts.
time_call <- function(run, patience = 1) {
  best <- list(cpu = Inf)
  calls <- 1
  while (is.infinite(best$cpu) || patience > 0) {
    start <- proc.time()
    for (call in seq_len(calls)) value <- run()
    used <- proc.time() - start
    cpu <- used[["user.self"]] + used[["sys.self"]]
    patience <- patience - cpu
    if (cpu < 0.02) {
      calls <- 2 * calls
    } else if (cpu / calls < best$cpu) {
      best <- list(cpu = cpu / calls, elapsed = used[["elapsed"]] / calls)
    }
  }
  c(best, list(value = value))
}

# A figure of this process in MB, on Linux: "VmHWM" is its peak resident memory.
process_mb <- function(field) {
  line <- grep(paste0("^", field, ":"), system_lines("/proc/self/status"), value = TRUE)
  as.double(gsub("[^0-9]", "", line[1])) * 1024 / 1e6
}

one_line <- function(error) gsub("[[:space:]|]+", " ", conditionMessage(error))

# Calls `job`, the name of a function of `script` that returns a list, in a new R process with one
# BLAS thread. Adds its `peak` memory, or gives a `problem`. `cap` limits its address space, in MB,
# so that a greedy job fails before the machine runs out.
in_fresh_process <- function(script, job, ..., limit = 150, cap = 10000) {
  files <- tempfile(c("request", "answer"))
  on.exit(unlink(files))
  saveRDS(list(job = job, arguments = list(...), answer = files[2]), files[1])
  code <- sprintf("source(%s); answer_request(%s)", deparse(script), deparse(files[1]))
  command <- sprintf(
    "ulimit -v %.0f; exec %s -e %s", cap * 1e6 / 1024, shQuote(rscript), shQuote(code)
  )
  status <- suppressWarnings(
    system2("sh", c("-c", shQuote(command)), stdout = FALSE, env = one_blas_thread, timeout = limit)
  )
  if (status == 0) {
    return(readRDS(files[2]))
  }
  list(problem = if (status == 124) paste("over", limit, "s") else paste("exit status", status))
}

answer_request <- function(path) {
  request <- readRDS(path)
  answer <- tryCatch(do.call(request$job, request$arguments), error = function(error) {
    list(problem = one_line(error))
  })
  saveRDS(c(answer, peak = process_mb("VmHWM")), request$answer)
}

# One field of each of several results, NA where it is absent.
field <- function(results, name) {
  unlist(lapply(results, function(x) if (is.null(x[[name]])) NA else x[[name]]), use.names = FALSE)
}

# Tables -----------------------------------------------------------------------------------------

print_heading <- function(title) {
  processor <- sub(".*: ", "", grep("^model name", system_lines("/proc/cpuinfo"), value = TRUE))
  cat(sprintf(
    "\n## %s%s\n\n%s, %d cores, %s. BLAS: %s. R %s, msgm %s.\n",
    title, if (quick) " (reduced settings)" else "", c(processor, R.version$arch)[1],
    parallel::detectCores(), utils::osVersion,
    sub(".*/([^/]+/[^/]+)$", "\\1", extSoftVersion()[["BLAS"]]), getRversion(),
    utils::packageVersion("msgm")
  ))
}

system_lines <- function(path) if (file.exists(path)) readLines(path) else character()

print_table <- function(rows, caption) {
  cells <- lapply(rows, function(column) {
    text <- if (is.double(column)) figure(column) else as.character(column)
    replace(text, is.na(column), "")
  })
  lines <- c(
    paste(names(rows), collapse = " | "), paste(rep("---", length(rows)), collapse = " | "),
    do.call(paste, c(unname(cells), sep = " | "))
  )
  writeLines(c("", strwrap(caption, 100), "", paste("|", lines, "|")))
}

verdict <- function(met) ifelse(met %in% TRUE, "met", "missed")

figure <- function(x) trimws(formatC(signif(x, 3), digits = 3, format = "fg", big.mark = ","))
