by_pair <- function(found, truth) {
  found[match(paste(truth$input, truth$site), paste(found$input, found$site)), ]
}

test_that("effects equal a direct convolution with the reported pulse", {
  set.seed(1)
  values <- random_values(400, 2) + 3
  for (mean in c(0.1, 2.5, 40, 900)) {
    for (shape in c(0.4, 1, 30)) {
      response <- list(
        input = 2, mean = mean, shape = shape, dead = 0, gain = -2, start = double(),
        covariance = diag(3), persistence = 0
      )
      pulse <- cpp_pair_response(response, values, 2L)$pulse
      expect_equal(sum(pulse), -2)
      expect_true(all(pulse <= 0))
      if (mean > 10 && shape >= 1) {
        expect_equal(sum(pulse * (seq_along(pulse) - 0.5)) / -2, mean, tolerance = 0.08)
      }
      dense <- stats::toeplitz(c(pulse, numeric(400))[1:400]) * lower.tri(diag(400), TRUE)
      expect_close(
        cpp_effects(list(response), values, c(3, 3), 1L, 400L, FALSE)[[1]],
        dense %*% (values[, 2] - 3)
      )
    }
  }
})

test_that("the errors of gains and delays are those of numerical derivatives", {
  response <- list(
    input = 1, mean = 20, shape = 2, dead = 4, gain = 3, start = double(),
    covariance = diag(c(0.04, 0.01, 0.09)), persistence = 0
  )
  pair <- function(...) {
    cpp_pair_response(utils::modifyList(response, list(...)), matrix(0, 5, 1), 1L)
  }
  moved <- list(pair(gain = 3 + 1e-5), pair(mean = 20 * exp(1e-5)), pair(shape = 2 * exp(1e-5)))
  error_of <- function(number) {
    sqrt(sum((vapply(moved, number, 0) - number(pair()))^2 * diag(response$covariance))) / 1e-5
  }
  expect_equal(pair()$step_se[16], error_of(function(pair) sum(pair$pulse[1:16])), tolerance = 1e-3)
  expect_equal(
    pair()$delay_se, error_of(function(pair) pulse_numbers(pair)[["delay"]]), tolerance = 1e-3
  )
})

test_that("gains and delays from under a step to hundreds are found, whatever p is", {
  set.seed(2)
  wells <- draw_wells()
  fit <- msgm(wells$heads, xreg = wells$inputs)
  found <- input_graph(fit, by = "site")
  expect_identical(nrow(found), 4L)
  found <- by_pair(found, wells$truth)
  truth <- wells$truth
  # The slow well's record is only seven times its delay, so its intervals are wide.
  expect_lt(max(abs(found$gain / truth$gain - 1)[-3]), 0.02)
  expect_lt(max(abs(found$delay / truth$delay - 1)[-3]), 0.05)
  expect_true(all(found$gain_lower < truth$gain & truth$gain < found$gain_upper))
  expect_true(all(found$delay_lower < truth$delay & truth$delay < found$delay_upper))
  expect_lt(found$delay_upper[3], 2 * found$delay_lower[3])
  expect_identical(input_graph(update(fit, p = 3), by = "site"), input_graph(fit, by = "site"))
  expect_identical(nrow(global_graph(fit)), 0L)
  everything <- input_graph(fit, dropped = TRUE, by = "site")
  expect_identical(c(table(everything$status)), c(insignificant = 5L, kept = 4L))
})

test_that("the graph reports what impulse responses, forecasts and contributions do", {
  set.seed(3)
  wells <- draw_wells(1500)
  fit <- msgm(wells$heads, xreg = wells$inputs)
  link <- by_pair(input_graph(fit, by = "site"), list(input = "pump", site = "near"))
  pulse <- impulse_response(fit, "pump", 300)$sites[, "near"]
  expect_equal(c(sum(pulse), sum(pulse * 0:300) / sum(pulse)), c(link$gain, link$delay))
  expect_equal(findInterval(c(0.5, 0.9), cumsum(pulse) / link$gain), c(link$t50, link$t90))
  scenario <- function(pump) {
    ahead <- predict(
      fit, h = 301, xreg = cbind(rain = rep(0.3, 301), pump, idle = 0), interval = "gaussian"
    )
    ahead[ahead$site == "near", ]
  }
  expect_close(scenario(1)$estimate - scenario(0)$estimate, cumsum(pulse), 1e-7)
  # Far outside the record's rates, the gain's own error is all that matters.
  far <- scenario(1e4)[301, ]
  expect_equal((far$upper - far$lower) / 1e4, link$gain_upper - link$gain_lower, tolerance = 0.01)

  parts <- input_contributions(fit)
  totals <- tapply(parts$contribution, parts[c("time", "site")], sum)[, fit$data$sites]
  left <- as_varma(fit)$mean - totals
  expect_lt(max(apply(left, 2, sd) / apply(totals, 2, sd)), 0.3)
  pumped <- parts$contribution[parts$input == "pump"]
  expect_close(pumped[400], sum(pulse * (wells$inputs$pump[400:100] - mean(wells$inputs$pump))))
  expect_renders(autoplot(parts))
  expect_renders(autoplot(fit, "responses"))
})

test_that("a zone's gain and delay are those of its sites' mean response", {
  set.seed(4)
  wells <- draw_wells(1500)
  fit <- msgm(wells$heads[1:3], zones = c(1, 1), xreg = wells$inputs[1:3])
  zone <- input_graph(fit)[1, ]
  pulse <- rowMeans(impulse_response(fit, "rain", 2000)$sites)
  expect_equal(c(zone$gain, zone$delay), c(sum(pulse), sum(pulse * 0:2000) / sum(pulse)))
})

test_that("later data and earlier inputs reach a forecast through the long kernels", {
  set.seed(5)
  wells <- draw_wells()
  fit <- msgm(wells$heads[501:2500, ], xreg = wells$inputs[1:2500, ])
  expect_identical(fit$inputs$lead, 500)
  expect_identical(update(fit)$responses, fit$responses)
  ahead <- function(rows) {
    predict(fit, wells$heads[rows, ], 20, xreg = wells$inputs, interval = "none")$estimate
  }
  expect_close(ahead(2300:2900), ahead(501:2900), 1e-5)
})

test_that("unrelated inputs are seldom selected", {
  set.seed(6)
  found <- replicate(10, {
    inputs <- cbind(random_values(600, 3), replicate(3, slow_noise(600, ar = 0.98)))
    nrow(input_graph(msgm(replicate(8, slow_noise(600, ar = 0.95)), xreg = inputs), by = "site"))
  })
  expect_lte(sum(found > 0), 1)
})

test_that("xreg_links limits the pairs and their signs", {
  set.seed(7)
  wells <- draw_wells(1500)
  graph <- function(...) {
    input_graph(msgm(wells$heads, xreg = wells$inputs, xreg_links = data.frame(...)), by = "site")
  }
  expect_identical(graph(input = "rain", site = "quick")$site, "quick")
  signed <- graph(input = c("rain", "pump"), site = "near", sign = 1)
  expect_true(all(signed$gain > 0))
  forced <- graph(input = "idle", site = "quick")
  expect_true(forced$gain_lower < 0 && forced$gain_upper > 0 && is.na(forced$delay))
  expect_error(graph(input = "snow", site = "near"), "It has \"snow\"")
  expect_error(graph(input = "rain", site = "near", sign = c(1, -1)), "row 2")
  expect_error(graph(input = "rain", site = "near", sign = 2), "row 1")
  expect_error(msgm(wells$heads, xreg_links = wells$truth), "needs `xreg`")
})

test_that("inputs that move together are named, and get no separate gains", {
  set.seed(8)
  flood <- draw_waterflood()
  rates <- cbind(flood$rates, I3 = 2 * flood$rates[, "I1"])
  expect_message(
    fit <- msgm(flood$flows, xreg = rates), "\"I1\" and \"I3\"", class = "msgm_aliased_inputs"
  )
  found <- input_graph(fit, by = "site")
  expect_identical(is.na(found$gain), found$input != "I2")
  expect_identical(found$status == "collinear", found$input != "I2")
  expect_true(all(is.na(impulse_response(fit, "I3", 2)$sites[, "P1"])))
  expect_lt(sd(residuals(fit)[-(1:5), ]), 5)
})

test_that("a waterflood's gains are conserved on request, and no producer goes below 0", {
  set.seed(9)
  flood <- draw_waterflood()
  gains <- function(fit) with(input_graph(fit, TRUE, "site"), tapply(gain, list(input, site), sum))
  fit <- msgm(flood$flows, xreg = flood$rates)
  expect_close(gains(fit), flood$gains, 0.01)
  stopped <- predict(fit, h = 24, xreg = 0 * flood$rates[1:24, ])
  expect_gte(min(stopped$lower), 0)
  expect_lt(max(stopped$estimate[stopped$h == 24]), 5)
  shared <- gains(msgm(
    1.1 * flood$flows, xreg = flood$rates, control = msgm_control(conserve = TRUE)
  ))
  expect_close(rowSums(shared), c(1, 1), 1e-6)
  expect_gte(min(shared), 0)
})

test_that("a soil store is kept where it simulates better, and its gains are its forecasts'", {
  set.seed(10)
  rain <- 8 * rexp(4000) * rbinom(4000, 1, 0.35)
  evaporation <- 2.2 + 2 * sinpi(1:4000 / 182.6) + runif(4000, 0, 0.3)
  # A bucket that only spills, which is not the store that the fit has.
  water <- Reduce(
    function(water, net) max(min(water, 80) + net, 0), rain - evaporation, 40, accumulate = TRUE
  )[-1]
  heads <- cbind(
    soil = 2 * gamma_response(pmax(water - 80, 0), 40),
    plain = gamma_response(rain - evaporation, 40)
  ) + replicate(2, slow_noise(4000, 0.02))
  inputs <- cbind(rain, evaporation)
  links <- data.frame(
    input = colnames(inputs), site = rep(colnames(heads), each = 2), sign = c(1, -1)
  )
  run <- function(recharge) {
    msgm(
      heads[1:3000, ], xreg = inputs[1:3000, ], xreg_links = links,
      control = msgm_control(recharge = recharge)
    )
  }
  simulated <- function(fit, more = 0) {
    predict(
      fit, h = 1000, xreg = inputs[3001:4000, ] + rep(c(more, 0), each = 1000), interval = "none"
    )$estimate[1:1000]
  }
  fit <- run(TRUE)
  expect_identical(coef(fit)$soils$site, "soil")
  expect_lt(
    sd(simulated(fit) - heads[3001:4000, 1]), 0.8 * sd(simulated(run(FALSE)) - heads[3001:4000, 1])
  )
  gain <- by_pair(input_graph(fit, by = "site"), list(input = "rain", site = "soil"))$gain
  expect_equal(
    mean(simulated(fit, 0.01)[271:1000] - simulated(fit)[271:1000]) / 0.01, gain, tolerance = 0.1
  )
  expect_true("rain + evaporation" %in% input_contributions(fit)$input)
})

test_that("gaps in inputs are filled and reported, and a list of wet days is refused", {
  set.seed(11)
  wells <- draw_wells(1500)
  inputs <- wells$inputs
  inputs$pump[c(1:3, 700:720)] <- NA
  expect_message(
    fit <- msgm(wells$heads, xreg = inputs[-900, ]), "\"pump\" \\(25\\)", class = "msgm_input_gaps"
  )
  expect_equal(by_pair(input_graph(fit, by = "site"), wells$truth)$gain[4], -4, tolerance = 0.05)
  expect_no_message(fitted(fit))
  gaps <- c(NA, 1, NA, NA, 2, NA)
  covariance <- 0.6^abs(outer(1:6, 1:6, "-"))
  expect_close(
    cpp_bridge(gaps, 0.6), covariance[, c(2, 5)] %*% solve(covariance[c(2, 5), c(2, 5)], 1:2)
  )
  wet <- wells$inputs[wells$inputs$rain > 0, 1:2]
  expect_refusal(msgm(wells$heads, xreg = wet), "wet days")
  expect_refusal(msgm(msgm_data(wells$heads, step = "week"), xreg = wet), "wet days")
})

test_that("a masked shut-in leaves the gains alone", {
  set.seed(12)
  flood <- draw_waterflood()
  flood$flows[50:65, "P1"] <- 0
  by_spell <- mask_data(flood$flows, data.frame(site = "P1", start = 50, end = 65))
  expect_identical(mask_data(flood$flows, flood$flows == 0), by_spell)
  expect_identical(which(is.na(by_spell$values)), 50:65)
  expect_equal(
    input_graph(msgm(by_spell, xreg = flood$rates), by = "site")$gain[1], 0.7, tolerance = 0.01
  )
  expect_true(all(
    is.na(mask_data(flood$flows, data.frame(site = NA, start = 3, end = 4))$values[3:4, ])
  ))
  expect_refusal(mask_data(flood$flows, data.frame(site = "P9", start = 1, end = 2)), "\"P9\"")
  expect_refusal(mask_data(flood$flows, data.frame(site = "P1", start = 3, end = 2)), "row 1")
})

test_that("inputs that leave only sensor noise keep the links, and narrow the forecasts", {
  rows <- 1:1400
  fit <- msgm(aquifer$series[rows, ], aquifer$sites, xreg = aquifer$inputs[rows, ])
  expect_match(fit$plan$value[fit$plan$choice == "network"], "whole record")
  ahead <- predict(fit, h = 100, level = 0.9, xreg = aquifer$inputs, interval = "gaussian")
  truth <- unlist(aquifer$series[-rows, -1])
  expect_gt(mean(truth >= ahead$lower & truth <= ahead$upper), 0.88)
  expect_lt(mean(ahead$se), 0.6 * mean(predict(update(fit, xreg = NULL), h = 100)$se))
})

test_that("inputs with positions are drawn on the map", {
  set.seed(13)
  flood <- draw_waterflood()
  injectors <- msgm_data(flood$rates, data.frame(site = c("I2", "I1"), x = c(9, -3), y = 5))
  fit <- msgm(
    flood$flows, data.frame(site = colnames(flood$flows), x = c(0, 3, 6), y = 0:2), xreg = injectors
  )
  layers <- ggplot2::ggplot_build(autoplot(fit))$data
  expect_identical(Find(function(layer) all(layer$shape %||% 0 == 25), layers)$x, c(-3, 9))
})

test_that("the simulated well field and waterflood have the responses that they state", {
  set.seed(14)
  for (case in list(simulate_wells(8000), simulate_waterflood(400))) {
    found <- by_pair(input_graph(msgm(case$series, xreg = case$inputs), by = "site"), case$truth)
    expect_lt(median(abs(found$gain / case$truth$gain - 1)), 0.05)
    expect_lt(median(abs(found$delay / case$truth$delay - 1)), 0.06)
  }
})

test_that("a response that starts late and at once keeps its sign, gain and delay", {
  for (dead in c(2, 11, 60)) {
    set.seed(dead)
    rain <- stats::rexp(2200) * stats::rbinom(2200, 1, 0.3)
    stored <- c(stats::filter(rain, 0.75, "recursive")) / 4
    head <- 2 * stored[201:2200 - dead] + stats::arima.sim(list(ar = 0.9), 2000, sd = 0.05)
    fit <- msgm(cbind(well = c(head)), xreg = cbind(rain = rain[201:2200]))
    found <- input_graph(fit, by = "site")
    expect_equal(c(found$gain, found$delay), c(2, dead + 3), tolerance = 0.03)
    expect_equal(coef(fit)$responses$dead, dead)
  }
})
