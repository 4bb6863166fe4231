package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// FrozenSuffix ends the name of the file in which `freeze` saves a page's reports.
const FrozenSuffix = ".frozen.json"

// StateDir marks an output folder, and holds its lock, list of files and staging folder.
const StateDir = ".shardbook"

var litterSuffixes = []string{"~", ".swp", ".swo", ".swx", ".tmp", ".crswap", ".kate-swp", "___jb_tmp___", "___jb_old___"}

// IsProbe reports whether a file is one that Vim creates to test a folder: 4913, then that plus multiples of 123. A
// folder with such a name is more likely named after a job.
func IsProbe(name string, mode fs.FileMode) bool {
	probe, err := strconv.Atoi(name)
	return err == nil && mode.IsRegular() && probe >= 4913 && probe < 6000 && (probe-4913)%123 == 0
}

// IsLitter reports whether a name is that of a temporary file of an editor or operating system.
func IsLitter(name string) bool {
	return name == ".DS_Store" || name == "Thumbs.db" || name == "desktop.ini" || name == ".git" ||
		strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._") || strings.HasPrefix(name, "~$") ||
		strings.HasPrefix(name, ".~lock.") || strings.HasPrefix(name, ".goutputstream-") ||
		strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#") ||
		slices.ContainsFunc(litterSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// SortKey makes text sort as people expect: ignoring case, and with run-9 before run-10.
func SortKey(text string) string {
	var key strings.Builder
	isDigit := func(r rune) bool { return r >= '0' && r <= '9' }
	for rest := strings.ToLower(text); rest != ""; {
		words := strings.IndexFunc(rest, isDigit)
		if words < 0 {
			key.WriteString(rest)
			break
		}
		after := strings.TrimLeftFunc(rest[words:], isDigit)
		number := strings.TrimLeft(rest[words:len(rest)-len(after)], "0")
		fmt.Fprintf(&key, "%s%03d%s", rest[:words], len(number), number)
		rest = after
	}
	return key.String() + "\x00" + text
}

// Within reports whether path is folder or lies inside it, going by their names alone.
func Within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && (relative == "." || filepath.IsLocal(relative))
}

// Inside is Within as the file system sees it: through links, and in any spelling that it accepts.
func Inside(path, folder string) bool {
	path, folder = RealPath(path), RealPath(folder)
	if wanted, err := os.Stat(folder); err == nil {
		for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
			if info, err := os.Stat(above); err == nil && os.SameFile(info, wanted) {
				return true
			}
		}
	}
	return Within(path, folder)
}

// RealPath follows the symbolic links in an absolute path, as far as it exists.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}
