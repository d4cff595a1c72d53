# Times one R fit. Called by peers.py: Rscript peers.R MODEL TREE TRAITS
suppressMessages(library(phytools))
arguments <- commandArgs(trailingOnly = TRUE)
tree <- read.tree(arguments[2])
table <- read.csv(arguments[3])
trait <- setNames(table[[2]], table[[1]])[tree$tip.label]

fits <- list(
  multirate = function() multirateBM(tree, trait, lambda = 1)$logLik,
  bounded = function() as.numeric(logLik(bounded_bm(tree, trait, lims = range(trait)))),
  groups = function() {
    states <- setNames(table$group, table[[1]])[tree$tip.label]
    maps <- make.simmap(tree, states, model = "ER", nsim = 100, message = FALSE)
    mean(sapply(maps, function(map) brownie.lite(map, trait)$logL.multiple))
  },
  bm = function() phylolm::phylolm(trait ~ 1, phy = tree, model = "BM")$logLik,
  ou = function() phylolm::phylolm(trait ~ 1, phy = tree, model = "OUfixedRoot")$logLik
)
fit <- fits[[arguments[1]]]
quick <- arguments[1] %in% c("bm", "ou")
if (quick) invisible(suppressWarnings(fit())) # loads the package
repeats <- if (quick) 50 else 1

set.seed(1)
invisible(capture.output(
  time <- system.time(for (i in seq_len(repeats)) log_likelihood <- suppressWarnings(fit()))
))
cat(time[["elapsed"]] / repeats, log_likelihood, "\n")
