package demo

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestCSVKeepsTextAsText(t *testing.T) {
	out, table := Output{directory: t.TempDir()}, NewTable("label", "x")
	table.Add("=1+1", -0.1)
	table.Add(`a,"b"`, 3)
	if err := out.CSV("t", table); err != nil {
		t.Fatal(err)
	}
	actual, err := os.ReadFile(filepath.Join(out.directory, "t.csv"))
	if expected := "label,x\n'=1+1,-0.1\n\"a,\"\"b\"\"\",3\n"; string(actual) != expected || err != nil {
		t.Errorf("got %q, %v, expected %q", actual, err, expected)
	}
}

func TestPrepareDirectory(t *testing.T) {
	parent := t.TempDir()
	out := Output{directory: filepath.Join(parent, "a", "b")}
	if err := out.prepareDirectory(); err != nil {
		t.Fatal(err)
	}
	if entries := check.Must(os.ReadDir(out.directory)); len(entries) != 0 {
		t.Errorf("the directory holds %v, expected no files", entries)
	}
	if err := os.Chmod(out.directory, 0o555); err != nil {
		t.Fatal(err)
	}
	if out.File("probe", nil) == nil {
		t.Skip("permission bits do not apply to this user")
	}
	if out.prepareDirectory() == nil {
		t.Error("a read-only directory was accepted")
	}
}

func TestList(t *testing.T) {
	var orders list[int]
	if err := orders.Set("4, 6,8"); err != nil || !slices.Equal(orders.items, []int{4, 6, 8}) {
		t.Errorf("got %v, %v", orders.items, err)
	}
	for _, bad := range []string{"", "4,", "2.5", "x", "NaN"} {
		if orders.Set(bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
