// Bench times the library against its Python baselines, checks that the answers agree, and
// prints the ratios as the table in docs/performance.md.
//
//	go run ./internal/bench [-python PATH] [-torch PATH] [-data DIRECTORY] [-run REGEXP] [-threads N] [-rounds N]
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A benchmark is one job, done by the library and by a baseline with the same number of threads.
type benchmark struct {
	name        string
	threads     int
	target      float64 // the minimum speedup over the baseline
	singleRound bool    // for a job that takes too long to repeat

	// ours runs the whole job from the raw input, and is timed.
	ours func(ctx context.Context) error
	// baseline returns the time that the script reports, which excludes the start-up of Python.
	baseline func(ctx context.Context, py python) (seconds float64, err error)
	// verify compares the last results of both sides, and returns a summary.
	verify func() (string, error)
}

// suites lists the benchmarks by subject. Each gets the directory of real data, which may be empty,
// and a scratch directory for the baselines' input.
var suites = map[string]func(data, scratch string) ([]benchmark, error){}

var (
	interpreter      = flag.String("python", "python3", "`path` of a Python with NumPy, SciPy, Numba and pandas")
	torchInterpreter = flag.String("torch", "", "`path` of a Python with PyTorch and NumPy (default: that of -python)")
	dataDirectory    = flag.String("data", os.Getenv("ASSOCMEM_DATA"), "`directory` of real data; without it the benchmarks that need it are skipped")
	namePattern      = flag.String("run", "", "run only the benchmarks whose name matches this `regexp`")
	threadCount      = flag.Int("threads", 0, "run only the benchmarks with this `number` of threads; 0 means all")
	rounds           = flag.Int("rounds", 3, "number of alternating runs of each side; the minimum time is reported")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	filter, err := regexp.Compile(*namePattern)
	if err != nil {
		return err
	}
	if *rounds < 1 {
		return fmt.Errorf("-rounds is %d, expected at least 1", *rounds)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "assocmem-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // Leftover scratch files change no result.
	if err := os.CopyFS(scratch, baselines); err != nil {
		return err
	}

	fmt.Printf("%s, %s kernels, best of %d\n\n", runtime.Version(), kernel.Name(), *rounds)
	fmt.Println("| Job | Threads | Baseline | assocmem | Ratio | Target | Answers |\n|---|--:|--:|--:|--:|--:|---|")
	for _, subject := range slices.Sorted(maps.Keys(suites)) {
		benchmarks, err := suites[subject](*dataDirectory, scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", subject, err)
		}
		for _, b := range benchmarks {
			if !filter.MatchString(b.name) || *threadCount > 0 && b.threads != *threadCount {
				continue
			}
			if err := b.run(ctx, python{*interpreter, scratch, b.threads}); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
		}
	}
	return nil
}

func (b benchmark) run(ctx context.Context, py python) error {
	// The garbage collector is limited to the same number of threads.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(b.threads))
	baselineSeconds, librarySeconds := math.Inf(1), math.Inf(1)
	for range *rounds {
		seconds, err := b.baseline(ctx, py)
		if err != nil {
			return err
		}
		baselineSeconds = min(baselineSeconds, seconds)
		runtime.GC()
		start := time.Now()
		if err := b.ours(ctx); err != nil {
			return err
		}
		librarySeconds = min(librarySeconds, time.Since(start).Seconds())
		if b.singleRound {
			break
		}
	}
	answers, err := b.verify()
	if err != nil {
		return err
	}
	target := fmt.Sprintf("%gx", b.target)
	if baselineSeconds/librarySeconds < b.target {
		target += ", missed"
	}
	fmt.Printf("| %s | %d | %.3g s | %.3g s | **%.1fx** | %s | %s |\n", b.name, b.threads, baselineSeconds, librarySeconds, baselineSeconds/librarySeconds, target, answers)
	return nil
}
