# Writes values.json: what R gives on this package's own simulated data.
# From the top of the checkout: Rscript tests/stats/make_values.R .venv/bin/python
suppressMessages(library(survival))

simulated <- function(kind) {
  path <- tempfile(fileext = ".csv")
  code <- "from clinroc_jupyter import datasets; datasets.simulated('%s', n=200).to_csv(r'%s', index=False)"
  stopifnot(system2(commandArgs(TRUE)[1], c("-c", shQuote(sprintf(code, kind, path)))) == 0)
  read.csv(path, check.names = FALSE, encoding = "UTF-8")
}
masses <- simulated("diagnosis")
liver <- simulated("survival")
total <- function(rows) sum(Filter(is.numeric, rows))
tested <- function(test) unname(c(test$statistic, test$p.value))

ill <- masses$diagnosis == "malignant"
first <- masses$`CA19-9` >= 37
second <- masses$`CRP (mg/L)` >= 6
diagnosis <- list(
  shapiro = tested(shapiro.test(masses$age)),
  welch_t = tested(t.test(age ~ diagnosis, masses)),
  welch_anova = tested(oneway.test(age ~ centre, masses)),
  mann_whitney_p = wilcox.test(age ~ diagnosis, masses, exact = FALSE, correct = FALSE)$p.value,
  kruskal_wallis = tested(kruskal.test(age ~ centre, masses)),
  pearson = tested(chisq.test(masses$centre, masses$`imaging grade`)),
  fisher_p = fisher.test(masses$centre, masses$`imaging grade`, workspace = 2e7)$p.value,
  mcnemar = tested(mcnemar.test(first[ill], second[ill], correct = FALSE)),
  kappa = unname(psych::cohen.kappa(cbind(first, second) * 1)$confid[1, ]))

# Three rough gradings of one patient stand in for three readers.
grades <- with(liver, cbind(round(`risk score`), `clinical score` - 3, round(11 - `albumin (g/L)` / 6)))
icc <- psych::ICC(grades, lmer = FALSE)$results[2, c("ICC", "lower bound", "upper bound")]

# Months, for many tied times.
rows <- with(liver, data.frame(
  time = ceiling(`follow-up (days)` / 30), died = status == "died", score = `risk score`,
  ending = factor(status, c("censored", "died", "transplant")), age = age, id = seq_along(age),
  clinical = `clinical score`, group = findInterval(`clinical score`, c(8, 10))))
horizons <- c(12, 36, 60)
exact <- coxph.control(eps = 1e-11, toler.chol = 1e-13)
fit <- coxph(Surv(time, died) ~ score + age + factor(group), rows, control = exact)
# Without ties: at tied times the multi-state survfit has another baseline than the ordinary one.
causes <- coxph(Surv(time - id / 1000, ending) ~ score + age, rows, id = id, control = exact)
cox <- list(
  coefficients = unname(coef(fit)), covariance = unname(vcov(fit)), log_likelihood = fit$loglik,
  aic = AIC(fit), likelihood_ratio = unname(summary(fit)$logtest[c("test", "pvalue")]),
  zph = unname(cox.zph(fit)$table),
  risk = unname(t(1 - summary(survfit(fit, rows[1:5, ]), times = horizons)$surv)),
  incidence = t(summary(survfit(causes, rows[1:5, ]), times = horizons)$pstate[, , 2]))

by_score <- coxph(Surv(time, died) ~ score, rows)
by_clinical <- coxph(Surv(time, died) ~ clinical, rows)
index <- function(...) {
  found <- concordance(by_score, by_clinical, ...)
  list(value = unname(found$concordance), covariance = found$var)
}
km <- survfit(Surv(time, died) ~ group, rows, conf.type = "log-log")
aj <- survfit(Surv(time, ending) ~ 1, rows, conf.type = "log-log")
band <- function(at, value, column) {
  sapply(at[c(value, "lower", "upper")], function(part) as.matrix(part)[, column])
}
search <- maxstat::maxstat.test(Surv(time, died) ~ age, rows, smethod = "LogRank", pmethod = "Lau92")
curves <- list(
  survival = band(summary(km, times = horizons), "surv", 1),
  at_risk = summary(km, times = horizons)$n.risk,
  median = unname(do.call(cbind, quantile(km, 0.5))),
  incidence = band(summary(aj, times = horizons), "pstate", 2),
  log_rank = survdiff(Surv(time, died) ~ group, rows)$chisq,
  gray = cmprsk::cuminc(rows$time, rows$ending, rows$group, cencode = "censored")$Tests["died", 1],
  maxstat = tested(search))

packages <- c("base", "survival", "cmprsk", "maxstat", "psych")
values <- list(
  versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE),
  sums = list(diagnosis = total(masses), survival = total(liver)), diagnosis = diagnosis,
  icc = unname(unlist(icc)), cox = cox, curves = curves,
  harrell = index(), uno = index(timewt = "n/G2", ymax = 36))
jsonlite::write_json(values, "tests/stats/values.json", digits = NA, na = "null",
                     auto_unbox = TRUE, pretty = TRUE)
