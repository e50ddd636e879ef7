# Writes the files of this folder: Rscript make.R. test_r_objects.py repeats the formula.
suppressMessages({library(Biobase); library(SummarizedExperiment); library(Matrix)})
genes <- paste0("G", 1:5)
samples <- paste0("S", 1:6)
values <- outer(1:5, 1:6, function(gene, sample) gene + sample / 8)
values[2, 3] <- NA
dimnames(values) <- list(genes, samples)
counts <- outer(1:5, 1:6, function(gene, sample) 100L * gene + sample)
dimnames(counts) <- dimnames(values)
about_samples <- data.frame(
  status = factor(c("tumor", "normal", "tumor", "normal", NA, "tumor"), c("tumor", "normal")),
  months = c(1.5, 100000, NA, 4, 5, 6),
  dead = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE),
  site = c("Zürich", iconv("Genève", "UTF-8", "latin1"), NA, "a", "a", "a"),
  row.names = samples
)
about_genes <- data.frame(symbol = c("TP53", "NA", NA, "ESR1", "MYC"), entrez = 1:5, row.names = genes)

eset <- ExpressionSet(values, AnnotatedDataFrame(about_samples), AnnotatedDataFrame(about_genes))
save(eset, file = "eset.rda", compress = "xz")
saveRDS(eset, "eset_version2.rds", version = 2, compress = "bzip2")
experiment <- function(...) SummarizedExperiment(colData = about_samples, ...)
saveRDS(experiment(list(values), rowData = about_genes), "experiment.rds")
ranges <- setNames(GRanges("chr1", IRanges(1:5, width = 9)), genes)
exons <- split(unname(ranges), genes)
mcols(ranges) <- mcols(exons) <- about_genes
saveRDS(experiment(list(values = values), rowRanges = ranges), "ranged.rds")
saveRDS(experiment(list(values = values), rowRanges = exons), "exons.rds")
saveRDS(experiment(list(counts = counts, logs = values)), "two_assays.rds")
nameless <- `rownames<-`(values, NULL)
places <- DataFrame(chromosome = "chr1", start = 11:15, id = genes)
saveRDS(experiment(list(nameless), rowData = places), "ids_in_a_field.rds")
saveRDS(list(GSE1 = ExpressionSet(values, annotation = "GPL96")), "geoquery.rds")

saveRDS(values, "matrix.rds", compress = FALSE)
saveRDS(values, "ascii.rds", ascii = TRUE)
saveRDS(Matrix(values, sparse = TRUE), "sparse.rds")
saveRDS(Matrix(values, sparse = FALSE), "dense.rds")
saveRDS(as.data.frame(values), "frame.rds")
saveRDS(data.frame(gene = genes, values, row.names = NULL), "frame_with_ids.rds")
saveRDS(data.frame(gene = c("x", genes), rbind(0, values), row.names = NULL)[-1, ], "subset.rds")
saveRDS(unname(values), "unnamed.rds")
saveRDS(about_samples, "samples.rds")

# The sample table is in another order, and code and a promise lie beside it.
shuffled <- about_samples[6:1, ]
group <- c("a", "b", "a", "b", "a", "b")
helper <- function() file.create("ran")
delayedAssign("trap", helper())
others <- list(as.raw(1:3), base::mean)
save(values, shuffled, about_genes, group, helper, trap, others, file = "workspace.RData",
     eval.promises = FALSE)
cohorts <- list(first = eset, second = list(values = counts, group = group))
save(cohorts, file = "list.rda")
saveRDS(list(values, 1:2e9), "long_sequence.rds")

# A round id that R prints as 1e+05, bit64's integers, Windows' own encoding, and environments.
odd <- data.frame(S1 = c(1.5, 2.5), row.names = as.character(c(100000, 7157)))
odd$S2 <- structure(c(3, 4) * 2^-1074, class = "integer64")
odd$site <- rawToChar(as.raw(c(0x5a, 0xfc, 0x72, 0x69, 0x63, 0x68)))
homes <- list(as.environment("package:stats"), asNamespace("stats"), as.environment("package:stats"))
suppressWarnings(save(homes, odd, file = "odd.rda"))
