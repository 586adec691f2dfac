test_that("every vector path multiplies like R, at awkward sizes", {
  withr::defer(cpp_select_kernels(cpp_kernel_paths()[1]))
  set.seed(1)
  for (path in cpp_kernel_paths()) {
    cpp_select_kernels(path)
    for (trial in 1:25) {
      size <- c(sample(c(1:40, 511:530, 1100), 1), sample(70, 2))
      a <- matrix(rnorm(size[1] * size[2]), size[1])
      b <- matrix(rnorm(size[2] * size[3]), size[2])
      expect_equal(cpp_product(a, b), a %*% b, tolerance = 1e-12)
      expect_equal(cpp_cross(a, a %*% b), crossprod(a, a %*% b), tolerance = 1e-12)
    }
  }
})

test_that("an unknown instruction set is refused", {
  expect_error(cpp_select_kernels("abacus"), "lacks abacus")
})
