# Writes values.json: what pROC and riskRegression give on this package's own data sets.
# From the top of the checkout: Rscript tests/analysis/proc/make_values.R .venv/bin/python
suppressMessages({library(pROC); library(riskRegression); library(prodlim); library(survival)})

dataset <- function(call) {
  path <- tempfile(fileext = ".csv")
  code <- sprintf("from clinroc_jupyter import datasets; datasets.%s.to_csv(r'%s')", call, path)
  stopifnot(system2(commandArgs(TRUE)[1], c("-c", shQuote(code))) == 0)
  read.csv(path, check.names = FALSE, encoding = "UTF-8")
}
sets <- list(breast_cancer = dataset("breast_cancer()"), diagnosis = dataset("simulated()"),
             classes = dataset("simulated('classes')"), survival = dataset("simulated('survival')"))

curve <- function(rows, name) {
  roc(rows$diagnosis, rows[[name]], levels = c("benign", "malignant"),
      direction = if (name == "albumin (g/L)") ">" else "<")
}
marker <- function(name, data) {
  r <- curve(sets[[data]], name)
  best <- function(rule) coords(r, "best", best.method = rule)
  part <- function(...) as.numeric(auc(r, partial.auc = c(0.8, 1), ...))
  at <- function(input, ret) coords(r, 0.9, input = input, ret = ret)[[1]]
  list(data = data, name = name, lower = r$direction == ">", delong = as.numeric(ci.auc(r)),
       youden = best("youden"), topleft = best("closest.topleft"),
       partial_specificity = part(), partial_sensitivity = part(partial.auc.focus = "sensitivity"),
       mcclish = part(partial.auc.correct = TRUE), binormal = as.numeric(smooth(r)$auc),
       sensitivity_at = at("specificity", "sensitivity"),
       specificity_at = at("sensitivity", "specificity"))
}
test <- function(a, b, paired) {
  found <- roc.test(a, b, method = "delong", paired = paired)
  list(statistic = unname(found$statistic), p_value = found$p.value)
}
paired <- function(data, a, b) {
  # pROC compares curves of one direction, so a marker that is lower in disease is negated.
  rising <- lapply(c(a, b), function(name) with(curve(sets[[data]], name), roc(
    response, if (direction == ">") -predictor else predictor, levels = levels, direction = "<")))
  c(list(data = data, names = c(a, b)), test(rising[[1]], rising[[2]], TRUE))
}
hand_till <- function(model) {
  labels <- c("viral", "bacterial", "tuberculous")
  probabilities <- setNames(sets$classes[paste0(model, "_", labels)], labels)
  as.numeric(multiclass.roc(sets$classes$diagnosis, as.matrix(probabilities))$auc)
}
over_time <- function(competing) {
  rows <- sets$survival
  ends <- data.frame(time = rows[["follow-up (days)"]],
                     event = (rows$status == "died") + 2 * competing * (rows$status == "transplant"))
  found <- Score(as.list(rows[c("risk score", "clinical score")]), Hist(time, event) ~ 1,
                 data = ends, times = c(365, 1095, 1825), metrics = "auc", cens.model = "km",
                 cause = 1, null.model = FALSE)$AUC
  list(competing = competing, auc = found$score[, c("model", "times", "AUC", "se")],
       contrasts = found$contrasts[, c("model", "reference", "times", "delta.AUC", "se", "p")])
}
cohorts <- lapply(split(sets$diagnosis, sets$diagnosis$cohort), curve, "CA19-9")

jsonlite::write_json(list(
  made_with = sapply(c("pROC", "riskRegression"), function(p) format(packageVersion(p)),
                     simplify = FALSE),
  sums = lapply(sets, function(rows) sum(Filter(is.numeric, rows[-1]))),
  markers = c(
    lapply(c("mean radius", "mean texture", "worst concave points"), marker, "breast_cancer"),
    lapply(c("CA19-9", "CRP (mg/L)", "albumin (g/L)", "age"), marker, "diagnosis")),
  paired = list(paired("breast_cancer", "mean radius", "worst concave points"),
                paired("breast_cancer", "mean texture", "mean radius"),
                paired("diagnosis", "CRP (mg/L)", "albumin (g/L)")),
  unpaired = test(cohorts$development, cohorts$validation, FALSE),
  hand_till = sapply(c("basic", "full"), hand_till, simplify = FALSE),
  over_time = lapply(c(FALSE, TRUE), over_time)
), "tests/analysis/proc/values.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
