package check

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// A Row is one line of a reference table.
type Row struct {
	t     testing.TB
	cells map[string]string
}

// Table reads the named CSV file, which starts with a header, from the package's testdata directory.
func Table(t testing.TB, name string) []Row {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(lines) < 2 {
		t.Fatalf("%s: %d lines, error %v", name, len(lines), err)
	}
	rows := make([]Row, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = Row{t, map[string]string{}}
		for j, column := range lines[0] {
			rows[i].cells[column] = line[j]
		}
	}
	return rows
}

// Text returns the cell in the named column.
func (r Row) Text(column string) string {
	r.t.Helper()
	cell, ok := r.cells[column]
	if !ok {
		r.t.Fatalf("no column %q", column)
	}
	return cell
}

// Float returns the number in the named column.
func (r Row) Float(column string) float64 {
	r.t.Helper()
	x, err := strconv.ParseFloat(r.Text(column), 64)
	if err != nil {
		r.t.Fatal(err)
	}
	return x
}

// Int returns the integer in the named column.
func (r Row) Int(column string) int {
	r.t.Helper()
	return int(r.Float(column))
}

// DataFile returns the path of a real data set, which is not part of the project.
// It skips the test unless ASSOCMEM_DATA names the directory that holds them.
func DataFile(t testing.TB, name string) string {
	t.Helper()
	directory := os.Getenv("ASSOCMEM_DATA")
	if directory == "" {
		t.Skip("set ASSOCMEM_DATA to the data directory to run this test")
	}
	return filepath.Join(directory, name)
}
