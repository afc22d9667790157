# Writes values.json for test_diagnosis_against_r.py. From the repository's root:
#   python -c "from clinroc_jupyter import datasets; print(datasets.simulated(n=200).to_csv())" |
#     Rscript tests/study/diagnosis/make_values.R
d <- read.csv(file("stdin"), check.names = FALSE)
ill <- d$diagnosis == "malignant"
side <- factor(d$diagnosis, c("malignant", "benign"))
antigen <- d[["CA19-9"]]
albumin <- d[["albumin (g/L)"]]
grade <- match(d[["imaging grade"]], c("low", "intermediate", "high"))
tested <- function(test) unname(c(test$statistic, test$p.value))
by_side <- function(x, f) unname(lapply(split(x, side), function(own) unname(f(own))))
ranked <- function(x) wilcox.test(x ~ side, exact = FALSE, correct = FALSE)$p.value

first <- antigen >= 37
second <- albumin <= 39
paired <- function(among) {
  pairs <- table((first == ill)[among], (second == ill)[among])
  c(tested(mcnemar.test(pairs, correct = FALSE)), binom.test(c(pairs[1, 2], pairs[2, 1]))$p.value)
}
kappa <- function(a, b) unname(psych::cohen.kappa(cbind(a, b) * 1)$confid[1, ])
fourfold <- function(test) c(sum(test & ill), sum(test & !ill), sum(!test & ill), sum(!test & !ill))
# A likelihood ratio is the risk ratio of falling in the zone.
ratio <- function(inside) {
  fit <- glm(inside ~ ill, binomial("log"), start = c(-1, 0), control = list(epsilon = 1e-14))
  unname(exp(c(coef(fit)[2], confint.default(fit)[2, ])))
}
zone <- findInterval(antigen, c(20, 100))

values <- list(
  version = R.version.string,
  albumin = list(
    summary = by_side(albumin, function(x) c(mean(x), sd(x))), test = tested(t.test(albumin ~ side))
  ),
  antigen = list(summary = by_side(antigen, function(x) quantile(x, 1:3 / 4)), p = ranked(antigen)),
  grade = ranked(grade),
  sex = tested(chisq.test(d$sex, side, correct = FALSE)),
  by_centre = list(
    albumin = tested(oneway.test(albumin ~ d$centre)),
    antigen = tested(kruskal.test(antigen, d$centre)),
    diagnosis = tested(chisq.test(d$diagnosis, d$centre))
  ),
  paired = list(sensitivity = paired(ill), specificity = paired(!ill), accuracy = paired(TRUE)),
  kappa = list(outcome = kappa(first, ill), between = kappa(first, second)),
  combined = list(parallel = fourfold(first | second), serial = fourfold(first & second)),
  zones = lapply(0:2, function(k) ratio(zone == k))
)
jsonlite::write_json(values, "tests/study/diagnosis/values.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
