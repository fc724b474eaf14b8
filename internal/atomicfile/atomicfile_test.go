package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/assocmem/assocmem/internal/atomicfile"
	"github.com/assocmem/assocmem/internal/check"
)

func writeText(name, text string, result error) error {
	return atomicfile.Write(name, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	})
}

func TestFailureLeavesExistingFile(t *testing.T) {
	directory := t.TempDir()
	name := filepath.Join(directory, "data")
	check.Must(0, writeText(name, "old", nil))
	if err := writeText(name, strings.Repeat("new", 1<<16), io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("error %v, expected that of encode", err)
	}
	if content, entries := check.Must(os.ReadFile(name)), check.Must(os.ReadDir(directory)); string(content) != "old" || len(entries) != 1 {
		t.Errorf("content is %.20q, and the directory holds %v", content, entries)
	}
	if err := writeText(filepath.Join(directory, "absent", "data"), "", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error %v for a missing directory", err)
	}
	if err := writeText(directory, "", nil); err == nil {
		t.Error("a directory was replaced")
	}
}

func TestLinkAndPermissionsArePreserved(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix permissions")
	}
	name, link := filepath.Join(t.TempDir(), "data"), filepath.Join(t.TempDir(), "link")
	check.Must(0, errors.Join(os.WriteFile(name, []byte("old"), 0o600), os.Symlink(name, link), writeText(link, "new", nil)))
	if content, mode := check.Must(os.ReadFile(name)), check.Must(os.Stat(name)).Mode(); string(content) != "new" || mode != 0o600 {
		t.Errorf("content is %q with mode %v", content, mode)
	}
}
