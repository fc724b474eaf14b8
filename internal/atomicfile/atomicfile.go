// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write calls encode on a temporary file in the directory of name, and renames it to name. After any
// error an existing file is unchanged. It follows a symbolic link, and keeps the file's permissions.
func Write(name string, encode func(io.Writer) error) (err error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	existing, statErr := os.Stat(name)
	if statErr == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", name)
	}
	// Unlike os.CreateTemp, this gives a new file the default permissions.
	file, err := os.OpenFile(filepath.Join(filepath.Dir(name), "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("create %s: %w", name, errors.Unwrap(err))
	}
	defer func() {
		if err != nil {
			_ = file.Close() // It may be closed already.
			err = errors.Join(err, os.Remove(file.Name()))
		}
	}()
	if statErr == nil {
		if err := file.Chmod(existing.Mode().Perm()); err != nil {
			return err
		}
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	if err := encode(buffer); err != nil {
		return err
	}
	if err := errors.Join(buffer.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
