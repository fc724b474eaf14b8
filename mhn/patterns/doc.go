// Package patterns supplies the patterns that a modern Hopfield network stores: it reads them
// from files, generates synthetic ensembles, and selects from either. All of these give a [Set],
// a matrix with the names of its rows and columns. A network takes one pattern per row.
//
// # Files
//
// [ReadFile] detects the format of a file from its content, and decompresses it if it is gzipped:
//
//   - delimited text, as NumPy, pandas, R and Excel save it;
//   - NumPy's .npy, of any real dtype, byte order and memory order, and .npz;
//   - IDX, the format of MNIST;
//   - Matrix Market, in coordinate or array form, general or symmetric;
//   - GCT 1.2 and 1.3, and GEO series matrices, whose sample descriptions become ColumnAnnotations;
//   - word vectors in the text formats of word2vec and GloVe.
//
// The set is laid out as the file is. An array of one dimension is a column, and one of more
// than two has a row for each first index: 2000 images of 28×28 pixels are 2000 rows of 784.
// Columns that are not data, such as indices and classes, are kept as annotations.
//
// A missing value or a ragged row is a [FileError] that gives its line and column. So is a table that
// can be read in two ways, such as one whose first line is 0,1,2; the error then names the field
// of [Format] that decides in a call of [Read]. For HDF5, Parquet, xlsx and other common formats
// that are not supported, it says how to convert the file.
//
// [WriteFile] writes a set as .npy or CSV.
//
// # Selection
//
// Omitting the error checks, the first 20 images of each digit, with pixels in [0, 1], are
//
//	images, err := patterns.ReadFile("t10k-images-idx3-ubyte.gz")
//	digits, err := patterns.ReadFile("t10k-labels-idx1-ubyte.gz")
//	set, err := images.Balanced(digits.Labels(), 20)
//	set.Data.Scale(1.0/255, set.Data)
//
// and the cell types of an expression atlas with one gene per row, described by the genes whose
// standard deviation exceeds 1, are
//
//	atlas, err := patterns.ReadFile("expression.tsv")
//	set, err := atlas.Transpose().VaryingAbove(1)
//
// [Set.MostVarying] keeps a given number of columns instead, and [Set.Average] merges replicates.
//
// # Ensembles
//
// The fixed points of a network depend on its patterns only through their Gram matrix
// G_μν = ξ_μ·ξ_ν, so an ensemble is a choice of G:
//
//	Gaussian     no structure: overlaps of order 1/√N
//	Blocks       overlap ρ₁ within a block and ρ₀ between blocks, exactly
//	NoisyBlocks  the same, up to noise of order 1/√N
//	Hierarchy    blocks within blocks, exactly
//	Clusters     Gaussian clusters within clusters, in a dimension of your choice
//
// "A Bifurcation Theory for the Equilibria of Modern Hopfield Networks" studies the first four.
// The same Seed gives the same patterns.
//
// # Limits
//
// A set holds at most 2²⁸ numbers (2 GiB), with 2²⁶ annotation values if it is read and 2²⁴ rows if it
// is generated. A hierarchy has at most 64 levels. A line of text has at most 2²⁰ columns and 64 MiB.
// Compressed data may expand to 16 MiB plus 250 times its size. Past these limits the error wraps
// [assocmem.ErrTooLarge]; a malformed file or a parameter outside its domain gives [assocmem.ErrInput].
package patterns
