#' @section Functions by task:
#' | To | Use |
#' |---|---|
#' | Prepare data | [msgm_data()], [mask_data()] |
#' | Fit | [msgm()], [msgm_control()], [update()][update.msgm()] |
#' | See the result | [summary()][summary.msgm()], [plot()][plot.msgm()] |
#' | List zones and links | [zones()], [global_graph()], [local_graph()] |
#' | See what inputs do | [input_graph()], [input_contributions()] |
#' | Follow transport | [travel_times()], [flow_field()], [impulse_response()], [latent_states()] |
#' | Forecast | [predict()][predict.msgm()], [fitted()][fitted.msgm()], [append_data()] |
#' | Fill gaps | [impute_gaps()], [impute_sites()] |
#' | Judge sensors | [sensor_faults()], [rank_sites()] |
#' | Check a fit | [backtest()], [msgm_stability()], [residuals()][residuals.msgm()] |
#' | Compare models | [cv_msgm()], [fit_var()], [logLik()][logLik.msgm()], [reconstruct()] |
#' | Get the parameters | [coef()][coef.msgm()], [as_varma()] |
#' | Tabulate | [tidy()][tidy.msgm()], [glance()][glance.msgm()], [augment()][augment.msgm()] |
#' | Export | [as.igraph()][as.igraph.msgm()], [st_as_sf()][st_as_sf.msgm()] |
#' | Simulate | [simulate()][simulate.msgm()], [simulate_transport()], [green_function()] |
#' | Try it out | [aquifer], [simulate_wells()], [simulate_waterflood()], [simulate_river()] |
#'
#' @section Options:
#' `options(msgm.memory_limit = )` takes a number: the bytes that one request may allocate, in this
#' process and in each `future` worker. `Inf` lifts the limit. By default it is the memory that the
#' system has available, within any limits of the process or its container. A larger request is
#' refused before anything is allocated.
#'
#' @section Vignettes:
#' * `vignette("msgm", package = "msgm")`: getting started.
#' * `vignette("inputs", package = "msgm")`: a well field and a waterflood.
#' * `vignette("river", package = "msgm")`: a study of a river.
#' * `vignette("air", package = "msgm")`: a study of measured air quality.
#' * `vignette("method", package = "msgm")`: the method, its assumptions and troubleshooting.
#' * `vignette("performance", package = "msgm")`: accuracy and speed.
#' @aliases msgm-package NULL
#' @keywords internal
#' @useDynLib msgm, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||% .data
"_PACKAGE"
