// Package source gives the example programs one set of flags for loading a pattern file.
package source

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// A Source is a pattern file, and what to take from it.
type Source struct {
	Path string // Empty if the user named no file.
	Dot  bool   // Whether the user asked for the dot form.

	format                 patterns.Format
	transpose              bool
	labels                 string
	perLabel, featureCount int
	minStd, scale          float64
}

// Flags defines the flags, and returns the source that parsing them fills in.
func Flags() *Source {
	s := RowFlags()
	flag.Float64Var(&s.minStd, "min-std", 0, "keep the features whose standard deviation exceeds this `value`")
	flag.IntVar(&s.featureCount, "top", 0, "keep the `n` features that vary most")
	flag.Float64Var(&s.scale, "scale", 1, "divide the entries by this `value`, such as 255 for pixels")
	flag.BoolVar(&s.Dot, "dot", false, "compare by dot product instead of Euclidean distance")
	return s
}

// RowFlags is Flags for a program that needs every feature as it is, and no continuous network.
func RowFlags() *Source {
	s := &Source{scale: 1}
	flag.StringVar(&s.Path, "data", "", "`file` with one pattern per row: text, .npy, .npz, IDX or .mtx (default: generated patterns)")
	flag.BoolVar(&s.transpose, "transpose", false, "the patterns are the file's columns")
	flag.StringVar(&s.labels, "labels", "", "`file` with a class number for each pattern")
	flag.IntVar(&s.perLabel, "per-label", 0, "keep the first `n` patterns of each label")

	flag.Func("header", "`yes` or no: the first line names the columns (default: detected)", parseChoice(&s.format.Header))
	flag.Func("row-labels", "`yes` or no: a column names the rows (default: detected)", parseChoice(&s.format.Labels))
	flag.Func("comments", "`yes` or no: # starts a comment (default: detected)", parseChoice(&s.format.Comments))
	flag.Func("separator", "the `character` between fields (default: detected)", parseCharacter(&s.format.Separator))
	flag.Func("decimal", "the decimal `mark` (default: detected)", parseCharacter(&s.format.Decimal))
	flag.IntVar(&s.format.Skip, "skip", 0, "skip this many `lines` at the start of the file")
	flag.StringVar(&s.format.LabelColumn, "label-column", "", "the `column` that labels the rows, by name or number from 1")
	flag.StringVar(&s.format.Drop, "drop", "", "`columns` that are not data, by name or number, such as id,3-6")
	flag.StringVar(&s.format.Keep, "keep", "", "the only `columns` that are data, by name or number, such as 7-")
	flag.StringVar(&s.format.Array, "array", "", "the `name` of the array in a .npz file")
	return s
}

// flagNames maps each field of [patterns.Format] to its flag.
var flagNames = map[string]string{
	"Header": "-header", "Labels": "-row-labels", "Comments": "-comments", "Separator": "-separator", "Decimal": "-decimal",
	"Skip": "-skip", "LabelColumn": "-label-column", "Drop": "-drop", "Keep": "-keep", "Array": "-array",
}

func parseChoice(c *patterns.Choice) func(string) error {
	return func(text string) error {
		*c = map[string]patterns.Choice{"yes": patterns.Present, "no": patterns.Absent}[text]
		if *c == patterns.Detect {
			return errors.New("expected yes or no")
		}
		return nil
	}
}

func parseCharacter(r *rune) func(string) error {
	return func(text string) error {
		characters := []rune(strings.Replace(text, `\t`, "\t", 1))
		if len(characters) != 1 {
			return errors.New("expected one character")
		}
		*r = characters[0]
		return nil
	}
}

// Patterns returns the selected patterns. If the user named no file, it selects from what generate returns.
func (s *Source) Patterns(generate func() (patterns.Set, error)) (patterns.Set, error) {
	if s.Path != "" {
		generate = s.readFile
	}
	set, err := generate()
	if err != nil {
		return patterns.Set{}, err
	}
	return s.selectPatterns(set)
}

// Load returns what Patterns does, with a label for each pattern, and their network.
func (s *Source) Load(generate func() (patterns.Set, error)) (patterns.Set, *mhn.Network, error) {
	set, err := s.Patterns(generate)
	if err != nil {
		return patterns.Set{}, nil, err
	}
	similarity := mhn.Euclidean
	if s.Dot {
		similarity = mhn.Dot
	}
	network, err := mhn.New(set.Data, similarity)
	if err != nil {
		return patterns.Set{}, nil, err
	}
	k, n := network.Dims()
	for i := len(set.Rows); i < k; i++ {
		set.Rows = append(set.Rows, strconv.Itoa(i))
	}
	fmt.Printf("%d patterns in %d dimensions, %v form\n", k, n, similarity)
	return set, network, nil
}

func (s *Source) readFile() (patterns.Set, error) {
	file, err := os.Open(s.Path)
	if err != nil {
		return patterns.Set{}, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	set, err := patterns.Read(file, s.format)
	fault, ok := errors.AsType[*patterns.FileError](err)
	if !ok {
		return set, err
	}
	flags := strings.TrimSuffix(flagNames[fault.Field]+" and "+flagNames[fault.Alternative], " and ")
	fault.Name, fault.Field, fault.Alternative = s.Path, "", ""
	if flags != "" {
		fault.Reason += " (see " + flags + ")"
	}
	return set, fault
}

// selectPatterns applies the flags that select rows and columns.
func (s *Source) selectPatterns(set patterns.Set) (_ patterns.Set, err error) {
	if s.transpose {
		set = set.Transpose()
	}
	if s.labels != "" {
		classes, err := patterns.ReadFile(s.labels)
		if err != nil {
			return set, fmt.Errorf("-labels: %w", err)
		}
		set.Rows = classes.Labels()
		if rowCount, _ := set.Data.Dims(); len(set.Rows) != rowCount {
			return set, fmt.Errorf("-labels: %s is not a list of %d numbers, one for each pattern", s.labels, rowCount)
		}
	}
	if s.perLabel != 0 {
		if set, err = set.Balanced(set.Rows, s.perLabel); err != nil {
			return set, fmt.Errorf("-per-label: %w", err)
		}
	}
	if !(s.scale > 0) || math.IsInf(s.scale, 1) {
		return set, fmt.Errorf("-scale is %v, expected a finite positive number", s.scale)
	}
	set.Data.Apply(func(_, _ int, x float64) float64 { return x / s.scale }, set.Data)
	if s.minStd != 0 {
		if set, err = set.VaryingAbove(s.minStd); err != nil {
			return set, fmt.Errorf("-min-std: %w", err)
		}
	}
	if s.featureCount != 0 {
		if set, err = set.MostVarying(s.featureCount); err != nil {
			return set, fmt.Errorf("-top: %w", err)
		}
	}
	return set, nil
}
