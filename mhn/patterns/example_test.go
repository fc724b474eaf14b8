package patterns_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns"
)

func ExampleReadFile() {
	set, err := patterns.ReadFile("testdata/mhn_block_patterns.csv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Data.Dims())
	// Output: 32 37
}

func ExampleRead() {
	const text = "0,1,2\n0.5,1.5,2.5\n"
	_, err := patterns.Read(strings.NewReader(text), patterns.Format{})
	fmt.Println(err)

	set, err := patterns.Read(strings.NewReader(text), patterns.Format{Header: patterns.Present})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Columns, set.Data.RawRowView(0))
	// Output:
	// patterns: line 1: "0,1,2" may be a header or data (see Format.Header): invalid input
	// [0 1 2] [0.5 1.5 2.5]
}

// Columns that are not data are kept by name. An ambiguous one is an error that names the setting.
func ExampleFileError() {
	const text = "id,x,y,species\n107,5.1,3.5,setosa\n212,6.3,3.3,virginica\n"
	_, err := patterns.Read(strings.NewReader(text), patterns.Format{})
	if fault, ok := errors.AsType[*patterns.FileError](err); ok {
		fmt.Println(fault.Line, fault.Column, fault.Field)
	}

	set, err := patterns.Read(strings.NewReader(text), patterns.Format{Drop: "id"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Columns, set.Rows, set.Annotation("id"))
	// Output:
	// 2 1 Drop
	// [x y] [setosa virginica] [107 212]
}

func ExampleWriteFile() {
	directory, err := os.MkdirTemp("", "patterns")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(directory) //nolint:errcheck // It is temporary.

	name := filepath.Join(directory, "cells.csv")
	set := patterns.Set{Data: mat.NewDense(2, 2, []float64{9, 1.5, 1, 8}), Rows: []string{"T", "B"}, Columns: []string{"CD3E", "CD19"}}
	if err := patterns.WriteFile(name, set); err != nil {
		log.Fatal(err)
	}
	text, err := os.ReadFile(name)
	fmt.Print(string(text), err)
	// Output:
	// "","CD3E","CD19"
	// "T",9.0,1.5
	// "B",1.0,8.0
	// <nil>
}

// An atlas has one gene per row and one sample per column. The patterns are its cell types.
func ExampleSet() {
	atlas, err := patterns.Read(strings.NewReader(`
gene  T    T    B    B
CD3E  9.0  8.0  1.0  2.0
ACTB  7.0  7.5  7.5  7.0
CD19  1.0  1.0  8.0  6.0`), patterns.Format{})
	if err != nil {
		log.Fatal(err)
	}
	samples := atlas.Transpose()
	types, err := samples.Average(samples.Rows)
	if err != nil {
		log.Fatal(err)
	}
	markers, err := types.VaryingAbove(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(markers.Columns)
	for i, label := range markers.Rows {
		fmt.Println(label, markers.Data.RawRowView(i))
	}
	// Output:
	// [CD3E CD19]
	// T [8.5 1]
	// B [1.5 7]
}

func ExampleGaussian() {
	set, err := patterns.Gaussian{K: 200, N: 400, Seed: 1}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	norm := set.Data.Norm(2)
	fmt.Printf("mean squared length %.1f\n", norm*norm/200)
	// Output: mean squared length 1.0
}

func ExampleBlocks() {
	set, err := patterns.Blocks{Count: 2, Size: 2, Within: 0.7, Between: 0.1}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	var gram mat.Dense
	gram.Mul(set.Data, set.Data.T())
	fmt.Printf("%v\n%.1f\n", set.Rows, mat.Formatted(&gram))
	// Output:
	// [0 0 1 1]
	// ⎡1.0  0.7  0.1  0.1⎤
	// ⎢0.7  1.0  0.1  0.1⎥
	// ⎢0.1  0.1  1.0  0.7⎥
	// ⎣0.1  0.1  0.7  1.0⎦
}

func ExampleNoisyBlocks() {
	blocks := patterns.Blocks{Count: 2, Size: 2, Within: 0.7, Between: 0.1}
	set, err := patterns.NoisyBlocks{Blocks: blocks, N: 1000, Seed: 1}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	var overlaps mat.VecDense
	overlaps.MulVec(set.Data, set.Data.RowView(0))
	fmt.Printf("%.2f\n", overlaps.RawVector().Data)
	// Output: [1.00 0.71 0.11 0.09]
}

func ExampleHierarchy() {
	set, err := patterns.Hierarchy{Branching: []int{2, 2, 2}, Overlaps: []float64{0, 0.6, 0.9}}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	var overlaps mat.VecDense
	overlaps.MulVec(set.Data, set.Data.RowView(0))
	fmt.Printf("labels   %v\noverlaps %.1f\n", set.Rows, overlaps.RawVector().Data)
	// Output:
	// labels   [0.0 0.0 0.1 0.1 1.0 1.0 1.1 1.1]
	// overlaps [1.0 0.9 0.6 0.6 0.0 0.0 0.0 0.0]
}

func ExampleClusters() {
	set, err := patterns.Clusters{N: 8, Branching: []int{3, 2}, Spreads: []float64{4, 1}, Size: 50, Noise: 0.25, Seed: 1}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	centres, err := set.Average(set.Rows)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(set.Rows), "points about", centres.Rows)
	// Output: 300 points about [0.0 0.1 1.0 1.1 2.0 2.1]
}
