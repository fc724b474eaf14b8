// Package delimited reads and writes tables of delimited text.
//
// Reading has two passes. The first detects the layout from a sample of lines: the separator
// (separator.go), the first row of data (sample.go), the header (header.go) and the role of each
// column (columns.go). The second requires every line to fit that layout (read.go). A file that
// declares its layout, as GCT, GEO and word2vec do, skips the detection (declared.go).
//
// Where two layouts are plausible, the error names the setting that selects one.
package delimited
