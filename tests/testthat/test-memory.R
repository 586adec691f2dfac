test_that("a request past the limit is refused with both sizes", {
  withr::local_options(msgm.memory_limit = 2e9)
  expect_identical(check_memory(2e9, "It"), 2e9)
  expect_error(check_memory(3.5e9, "The {table}"), "The \\{table\\} would need 3.5 GB.*2 GB")
  withr::local_options(msgm.memory_limit = "2 GB")
  expect_error(check_memory(1, "It"), "msgm.memory_limit")
})

test_that("the system's own limit is finite", {
  expect_gt(available_memory(), 1e6)
  expect_error(check_memory(1e18, "It"), class = "msgm_memory")
})

test_that("no more is taken than the system has", {
  skip_if_not(ps::ps_is_supported())
  expect_lt(available_memory(), ps::ps_system_memory()$total)
})

test_that("the tightest control group counts, in either layout", {
  root <- withr::local_tempdir()
  put <- function(path, ...) {
    dir.create(dirname(file.path(root, path)), showWarnings = FALSE, recursive = TRUE)
    writeLines(c(...), file.path(root, path))
  }
  put("job/memory.max", "5000")
  put("job/memory.stat", "anon 1000", "file 3000", "anon_thp 7")
  put("job/step/memory.max", "max")
  put("job/step/memory.stat", "anon 900")
  put("memory/job/memory.limit_in_bytes", "9000")
  put("memory/job/memory.stat", "rss 1", "total_rss 2000")
  expect_identical(min(cgroup_room("0::/job/step", root), na.rm = TRUE), 4000)
  expect_identical(min(cgroup_room(c("5:cpu:/x", "4:memory:/job"), root), na.rm = TRUE), 7000)
})

test_that("the fit counts its inputs, and every accessor its copies of the record", {
  set.seed(1)
  y <- draw_network(rows = 4000)$y
  fit <- msgm(y)
  withr::local_options(msgm.memory_limit = 3e6)
  for (use in list(fitted, residuals, impute_gaps, augment, reconstruct)) {
    expect_error(use(fit), class = "msgm_memory")
  }
  withr::local_options(msgm.memory_limit = 1e4)
  expect_error(coef(fit), class = "msgm_memory")
  withr::local_options(msgm.memory_limit = 3e7)
  expect_s3_class(msgm(y), "msgm")
  inputs <- matrix(rnorm(4000 * 300), 4000, dimnames = list(NULL, paste0("w", 1:300)))
  expect_error(msgm(y, xreg = inputs), class = "msgm_memory")
})
