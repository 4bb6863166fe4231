package theme

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"strings"
)

// releasedFiles has a line for each file of a released built-in theme: the start of its SHA-256, and its path.
// Add the lines of each new release, and remove none.
//
//go:embed released.txt
var releasedFiles string

// dropReleasedCopies removes the files that were copied from a released theme and not changed.
// A team may have copied the whole theme to change one file, and old scripts do not work beside new ones.
func (s sources) dropReleasedCopies() {
	released := strings.ReplaceAll(releasedFiles, "\r", "")
	maps.DeleteFunc(s, func(name string, file source) bool {
		digest := sha256.Sum256(bytes.ReplaceAll(file.content, []byte("\r\n"), []byte("\n")))
		return strings.Contains(released, fmt.Sprintf("%x %s\n", digest[:8], name))
	})
}
