summary_text <- function(fit, ...) {
  gsub("\\s+", " ", paste(utils::capture.output(print(summary(fit), ...)), collapse = " "))
}

test_that("the summary says what was given, chosen and left out", {
  fit <- shown_fit()
  fit$plan$reason[3] <- "A longer lag {adds} nothing."
  brief <- summary(fit)
  expect_identical(brief$sizes$given, c(FALSE, TRUE, FALSE))
  expect_identical(brief$sizes$reason, c(fit$plan$reason[1], NA, "A longer lag {adds} nothing."))
  expect_identical(brief$data$left_out, "w30")
  expect_equal(brief$zones$sites, as.vector(table(zones(fit)$zone)))
  text <- summary_text(fit)
  expect_match(text, "60 sites, 1,500 times, every 1 day, no gaps 2020-01-01 to 2024-02-08")
  expect_match(text, "p = 30 (longest global lag), given.", fixed = TRUE)
  expect_match(text, "chosen: A longer lag {adds} nothing.", fixed = TRUE)
  expect_match(summary_text(fit, n = 2), paste("and", nrow(brief$links) - 2, "weaker"))
  expect_output(print(fit), paste0("5 zones, ", nrow(brief$links), " global links"))
  expect_error(summary(fit, digit = 3), "digit")
})

test_that("travel times are printed in the data's unit, and unresolved ones are marked", {
  fit <- river_fit()
  minutes <- round(15 * global_graph(fit)$travel_time[1])
  expect_equal(minutes, 60, tolerance = 0.1)
  expect_match(summary_text(fit), paste0("travel \\(minutes\\).* a\\^2 \\+ b [0-9.]+ ", minutes))
  expect_false(grepl("cannot resolve", summary_text(fit)))
  fit$links$travel_time[fit$links$from == 1] <- 0.4
  expect_match(summary_text(fit), "cannot resolve: 1 link\\.")
})

test_that("a cycle's share of variance and the share of gaps are the true ones", {
  records <- river_records(steps = 3000)
  records[-1] <- records[-1] + sqrt(2 / 3) * sinpi(2 * seq_len(3000) / 96)
  records$mouth[1:900] <- NA
  brief <- summary(river_fit(records = records))
  expect_equal(brief$cycles$share[brief$cycles$cycle == "daily"], 0.25, tolerance = 0.15)
  expect_equal(brief$data$missing, 0.1)
})

test_that("a fit without links or convergence says so", {
  fit <- msgm(river_records()[1:2], p = 2)
  fit$converged <- FALSE
  expect_match(summary_text(fit), "None between zones.*Not converged")
  expect_output(print(fit), "1 site,.*Not converged")
})

test_that("a forest's link that is not significant is unresolved in every output", {
  fit <- river_fit(data.frame(x = 1:3, y = 0))
  fit$links$travel_se[fit$links$to == 3] <- Inf
  links <- global_graph(fit)
  expect_identical(links$resolved, c(TRUE, FALSE))
  expect_identical(c(tidy(fit)$conf.low[2], tidy(fit)$conf.high[2]), c(0, Inf))
  expect_match(summary_text(fit), "0 to Inf .* \\? .*unknown travel time: 1 link\\.")
  expect_false(grepl("Under one step", summary_text(fit)))
  map <- autoplot(fit)
  expect_true("?" %in% drawn(map, "GeomLabel", "label")$label)
  expect_identical(map$labels$caption, "Grey arrows have no known travel time.")
  expect_renders(map)
})

test_that("the summary tells of slow drift, and of drivers only if they matter", {
  set.seed(1)
  fit <- fit_network(draw_network(chain))
  expect_match(summary_text(fit), "slow drift.* over about 32 steps")
  fit <- shown_fit()
  fit$driver_share[] <- c(0.25, 0, 0, 0, 0)
  expect_match(summary_text(fit), "1 shared driver: 5% of a zone's innovations, and at most 25%")
  fit$driver_share[1] <- 0.002
  expect_false(grepl("1 shared driver", summary_text(fit)))
})
