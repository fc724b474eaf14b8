// Package demo holds the code that the example programs share: flags, errors, progress and output.
package demo

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Main adds the flags -out and -svg to those that the program has defined, parses them all and calls run,
// whose context is cancelled on an interrupt. An error is printed as one line on standard error, with a
// non-zero exit status. The summary is the first line of -help.
func Main(summary string, run func(ctx context.Context, out Output) error) {
	program := filepath.Base(os.Args[0])
	exitWithError := func(status int, err error) {
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
		os.Exit(status)
	}

	var out Output
	flag.StringVar(&out.directory, "out", "out", "`directory` for the figures and tables")
	flag.BoolVar(&out.svg, "svg", false, "write figures as SVG as well as PNG")
	flag.CommandLine.Init(program, flag.ContinueOnError)
	flag.CommandLine.SetOutput(io.Discard)
	switch err := flag.CommandLine.Parse(os.Args[1:]); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Printf("%s\n\n", summary)
		flag.CommandLine.SetOutput(os.Stdout)
		flag.PrintDefaults()
		return
	case err != nil:
		exitWithError(2, fmt.Errorf("%w; see -help", err))
	case flag.NArg() > 0:
		exitWithError(2, fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0)))
	}
	if err := out.prepareDirectory(); err != nil {
		exitWithError(1, fmt.Errorf("-out: %w", err))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, out)
	stop()
	if err != nil {
		exitWithError(1, err)
	}
}

// List defines a flag that takes numbers separated by commas.
func List[T int | float64](name string, defaults []T, usage string) *[]T {
	values := &list[T]{defaults}
	flag.Var(values, name, usage)
	return &values.items
}

type list[T int | float64] struct{ items []T }

func (l *list[T]) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(l.items), "[]"), " ", ",")
}

func (l *list[T]) Set(text string) error {
	l.items = nil
	for field := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || float64(T(x)) != x {
			return fmt.Errorf("%q is not a valid %T", field, T(0))
		}
		l.items = append(l.items, T(x))
	}
	return nil
}

// Progress returns a callback for a problem's Progress field. It prints nothing during the first second,
// and then reports on standard error once a second.
func Progress(label string) func(done, total int) {
	last, end, shown := time.Now(), "\n", false
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		end = "\r"
	}
	return func(done, total int) {
		switch {
		case done >= total && shown:
			fmt.Fprintf(os.Stderr, "%s: 100%%\n", label)
			shown = false
		case done < total && time.Since(last) > time.Second:
			fmt.Fprintf(os.Stderr, "%s: %3d%%%s", label, 100*done/total, end)
			last, shown = time.Now(), true
		}
	}
}
