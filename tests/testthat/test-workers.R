test_that("a message that every task gives is shown once", {
  run <- function(task, shared) {
    cli::cli_inform("Noted.")
    task + shared
  }
  notes <- capture_messages(values <- run_tasks(1:3, run, 10, "Sums", FALSE))
  expect_identical(values, list(11, 12, 13))
  expect_length(notes, 1)
})

test_that("two worker processes give the results of one, and get the data once each", {
  skip_if_not_installed("future")
  skip_if(isNamespaceLoaded("pkgload") && !dir.exists(system.file("Meta", package = "msgm")))
  y <- withr::with_seed(1, three_zones(400))
  assess <- function() {
    withr::with_seed(2, list(
      cv_msgm(y, k = 2:3, p = 5, q = 1, var_p = 1, folds = 4),
      msgm_stability(y, k = 4, p = 5, q = 1, times = 3),
      msgm_stability(y, k = 3, p = 5, q = 1, times = 3, method = "blocks", blocks = 8)
    ))
  }
  in_sequence <- assess()
  before <- future::plan(future::multisession, workers = I(2))
  withr::defer(future::plan(before))
  expect_identical(assess(), in_sequence)

  visit <- function(task, shared) {
    shared$visits <- shared$visits + 1
    c(Sys.getpid(), shared$visits)
  }
  environment(visit) <- baseenv()
  counter <- rlang::new_environment(list(visits = 0))
  visits <- simplify2array(run_tasks(1:6, visit, counter, "Visits", FALSE))
  expect_length(setdiff(visits[1, ], Sys.getpid()), 2)
  expect_equal(visits[2, ], c(1:3, 1:3))

  withr::local_options(msgm.memory_limit = 12345)
  limit <- function(task, shared) available_memory()
  environment(limit) <- asNamespace("msgm")
  expect_identical(run_tasks(1:2, limit, NULL, "Limits", FALSE), list(12345, 12345))
})
