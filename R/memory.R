# Refuses a request that cannot fit in memory, before anything is allocated.

# `what` is plain text that starts a sentence, such as "The forecasts"; so is `hint`.
check_memory <- function(bytes, what, hint = NULL, call = rlang::caller_env()) {
  if (fits_in_memory(bytes)) {
    return(invisible(bytes))
  }
  cli::cli_abort(c(
    "{what} would need {format_bytes(bytes)} of memory, and
     {format_bytes(available_memory())} is available.",
    i = if (!is.null(hint)) "{hint}",
    i = "{.code options(msgm.memory_limit = )} sets another limit, in bytes."
  ), class = "msgm_memory", call = call)
}

fits_in_memory <- function(bytes) {
  if (bytes < 2^26 && is.null(getOption("msgm.memory_limit")) || bytes <= available_memory()) {
    return(TRUE)
  }
  gc()
  bytes <= available_memory()
}

# The bytes that this process may still allocate, without limit on a system that ps does not know.
available_memory <- function() {
  limit <- getOption("msgm.memory_limit")
  if (!is.null(limit)) {
    return(if (identical(limit, Inf)) limit else check_number(limit, 0, arg = "msgm.memory_limit"))
  }
  free <- if (ps::ps_is_supported()) ps::ps_system_memory()$avail
  address_space <- system_figure("/proc/self/limits", "Max address space") -
    1024 * system_figure("/proc/self/status", "VmSize:")
  limits <- c(free, address_space, cgroup_room(), 2^20 * mem.maxVSize())
  max(min(limits, na.rm = TRUE), 0)
}

# What the limit of each control group above this process leaves. File cache can be reclaimed, so
# it does not count as used.
cgroup_room <- function(groups = system_lines("/proc/self/cgroup"), root = "/sys/fs/cgroup") {
  room <- function(prefix, mount, limit, used) {
    own <- sub(prefix, "", grep(prefix, groups, value = TRUE))
    folders <- Reduce(file.path, unlist(strsplit(own, "/")), mount, accumulate = TRUE)
    vapply(folders, function(folder) {
      system_figure(file.path(folder, limit)) -
        system_figure(file.path(folder, "memory.stat"), used)
    }, 0, USE.NAMES = FALSE)
  }
  c(
    room("^0::/", root, "memory.max", "anon "),
    room("^[0-9]+:memory:/", file.path(root, "memory"), "memory.limit_in_bytes", "total_rss ")
  )
}

system_lines <- function(path) if (file.access(path, 4) == 0) readLines(path) else character()

# The number after `label` at the start of a line, or NA for none, as with "unlimited".
system_figure <- function(path, label = "") {
  lines <- grep(paste0("^", label, "\\s*[0-9]"), system_lines(path), value = TRUE)
  as.double(sub("^[^0-9]*([0-9]+).*", "\\1", lines[1]))
}

format_bytes <- function(bytes) {
  format(structure(signif(bytes, 3), class = "object_size"), units = "auto", standard = "SI")
}
