package demo

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/internal/atomicfile"
)

// Output writes a program's files into the directory given by -out.
type Output struct {
	directory string
	svg       bool
}

// prepareDirectory creates the output directory and a temporary file in it, so that an unwritable
// directory is reported before the computation. Permission bits would not show a read-only file system.
func (o Output) prepareDirectory() error {
	if err := os.MkdirAll(o.directory, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(o.directory, "*.tmp")
	if err != nil {
		return fmt.Errorf("directory %q is not writable: %w", o.directory, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// File writes a file atomically, so that a failure leaves an existing file unchanged.
func (o Output) File(name string, content []byte) error {
	return o.writeFile(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (o Output) writeFile(name string, write func(io.Writer) error) error {
	path := filepath.Join(o.directory, name)
	if err := atomicfile.Write(path, write); err != nil {
		return err
	}
	fmt.Println("wrote", path)
	return nil
}

// Figure writes name.png, and name.svg on request.
func (o Output) Figure(name string, figure chart.Figure) error {
	formats := []string{"png"}
	if o.svg {
		formats = append(formats, "svg")
	}
	for _, format := range formats {
		image, err := figure.Encode(format)
		if err == nil {
			err = o.File(name+"."+format, image)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A Table holds rows of numbers and text under a header.
type Table struct {
	rows [][]any
}

// NewTable returns a table with the given column names.
func NewTable(columns ...any) *Table { return &Table{[][]any{columns}} }

// Add appends a row.
func (t *Table) Add(cells ...any) { t.rows = append(t.rows, cells) }

// Print writes the table to standard output, aligned and with numbers rounded to seven digits.
func (t *Table) Print() error {
	var text strings.Builder
	for _, row := range t.rows {
		for i, cell := range row {
			if i > 0 {
				text.WriteByte('\t')
			}
			if x, ok := cell.(float64); ok {
				cell = fmt.Sprintf("%.7g", x)
			}
			text.WriteString(strings.Join(strings.Fields(fmt.Sprint(cell)), " "))
		}
		text.WriteByte('\n')
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprint(w, text.String())
	return errors.Join(err, w.Flush())
}

// CSV writes the table to name.csv, with numbers at full precision.
func (o Output) CSV(name string, t *Table) error {
	return o.StreamCSV(name, func(addRow func(cells ...any)) error {
		for _, row := range t.rows {
			addRow(row...)
		}
		return nil
	})
}

// StreamCSV is CSV for a table too large to hold in memory. Generate adds the header and the rows.
func (o Output) StreamCSV(name string, generate func(addRow func(cells ...any)) error) error {
	return o.writeFile(name+".csv", func(w io.Writer) error {
		writer := csv.NewWriter(w)
		var writeErr error
		err := generate(func(cells ...any) {
			record := make([]string, len(cells))
			for i, cell := range cells {
				// A spreadsheet would evaluate text that starts like a formula.
				if text, ok := cell.(string); ok && strings.IndexAny(text, "=+-@\t\r") == 0 {
					cell = "'" + text
				}
				record[i] = fmt.Sprint(cell)
			}
			writeErr = cmp.Or(writeErr, writer.Write(record))
		})
		writer.Flush()
		return cmp.Or(err, writeErr, writer.Error())
	})
}
