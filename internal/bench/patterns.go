package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/assocmem/assocmem/mhn/patterns"
)

func init() {
	suites["patterns"] = func(_, scratch string) ([]benchmark, error) {
		return []benchmark{
			newReadBenchmark(scratch, 10000, 500, "full precision", "%v"),
			newReadBenchmark(scratch, 10000, 500, "4 decimals", "%.4f"),
			newReadBenchmark(scratch, 10000, 500, "integers", "%.0f"),
			newReadBenchmark(scratch, 500000, 4, "3 decimals", "%.3f"),
		}, nil
	}
}

// newReadBenchmark reads a k×n table whose numbers are written with the given verb.
func newReadBenchmark(scratch string, k, n int, notation, verb string) benchmark {
	var (
		name   = filepath.Join(scratch, notation+".csv")
		write  = sync.OnceValue(func() error { return writeRandomTable(name, k, n, verb) })
		set    patterns.Set
		report struct {
			Seconds  float64
			NumPy    float64
			Checksum uint64
		}
	)
	return benchmark{
		name:    fmt.Sprintf("Read a %d×%d CSV file, %s", k, n, notation),
		threads: 1,
		target:  1,
		ours: func(context.Context) (err error) {
			set, err = patterns.ReadFile(name)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			if err := write(); err != nil {
				return 0, err
			}
			err := py.run(ctx, &report, "read_table.py", name)
			return report.Seconds, err
		},
		verify: func() (string, error) {
			var checksum uint64
			for i, x := range set.Data.RawMatrix().Data {
				checksum += uint64(i+1) * math.Float64bits(x)
			}
			if checksum != report.Checksum {
				return "", fmt.Errorf("the checksum is %x, and NumPy's %x", checksum, report.Checksum)
			}
			return fmt.Sprintf("against pandas; the same bits as numpy.loadtxt, which takes %.3g s", report.NumPy), nil
		},
	}
}

func writeRandomTable(name string, k, n int, verb string) error {
	set, err := patterns.Clusters{N: n, Branching: []int{1}, Spreads: []float64{0}, Size: k, Noise: 100, Seed: 1}.Solve()
	if err != nil {
		return err
	}
	var text []byte
	for i := range k {
		for _, x := range set.Data.RawRowView(i) {
			text = append(fmt.Appendf(text, verb, x), ',')
		}
		text[len(text)-1] = '\n'
	}
	return os.WriteFile(name, text, 0o600)
}
