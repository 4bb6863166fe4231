package output

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Replace writes one file atomically. A failure leaves no temporary file.
func Replace(path string, content []byte) error { return replaceVia(filepath.Dir(path), path, content) }

func replaceVia(folder, path string, content []byte) error {
	aside := filepath.Join(folder, "."+rand.Text()+".tmp")
	err := os.WriteFile(aside, content, 0o666)
	if err == nil {
		err = robustio.Rename(aside, path)
	}
	if err != nil {
		_ = os.Remove(aside) // it may never have been made
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}

// cause strips the paths from a file system's error, since they are those of temporary files.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
