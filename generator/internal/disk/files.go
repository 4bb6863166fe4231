package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/shardbook/shardbook/analyses/diag"
)

// Bounds are the folders that a site may read. All are absolute.
type Bounds struct {
	Root     string // a real path
	DataDirs []string
}

// Allow reports whether an absolute path is within bounds once symbolic links are followed.
func (b *Bounds) Allow(path string) bool {
	resolved := RealPath(path)
	return Within(resolved, b.Root) || slices.ContainsFunc(b.DataDirs, func(dir string) bool { return Within(resolved, RealPath(dir)) })
}

// Files is an engine.Files on disk.
type Files struct {
	Dir string // where relative paths start
	// Bounds confine paths, and make "/" the site's root. With nil, paths are ordinary ones.
	Bounds *Bounds
	// Looked, if set, is called for each folder whose entries affect a result.
	Looked func(dir string)
}

// absentError is an fs.ErrNotExist with a message for authors.
type absentError struct{ error }

func (absentError) Is(target error) bool { return target == fs.ErrNotExist }

func (f Files) native(name string) string {
	native := filepath.FromSlash(name)
	switch {
	case f.Bounds != nil && slices.ContainsFunc(f.Bounds.DataDirs, func(dir string) bool { return filepath.IsAbs(native) && Within(native, dir) }):
		return filepath.Clean(native)
	case f.Bounds != nil && strings.HasPrefix(name, "/"):
		return filepath.Join(f.Bounds.Root, native)
	case filepath.IsAbs(native):
		return native
	}
	return filepath.Join(f.Dir, native)
}

func (f Files) allowed(name string) (string, error) {
	native := f.native(name)
	if f.Bounds != nil && !f.Bounds.Allow(native) {
		return "", fmt.Errorf("%q is outside the site; move it in, or add its folder to data_dirs in site.toml", name)
	}
	if f.Looked != nil {
		f.Looked(filepath.Dir(native))
		f.Looked(filepath.Dir(RealPath(native)))
	}
	return native, nil
}

// Match implements engine.Files. In a glob, ** stands for any depth of folders.
func (f Files) Match(pattern string) ([]string, error) {
	pattern = path.Clean(strings.ReplaceAll(pattern, `\`, "/"))
	native, err := f.allowed(pattern)
	if err != nil {
		return nil, err
	}
	var names []string
	switch info, statErr := os.Stat(native); {
	case statErr == nil && !info.IsDir():
		return []string{pattern}, nil
	case statErr == nil:
		names, err = f.glob(pattern, []string{"*"})
	case strings.ContainsAny(pattern, "*?["):
		first := strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[")], '/') + 1
		names, err = f.glob(cmp.Or(pattern[:first], "."), strings.Split(pattern[first:], "/"))
	case errors.Is(statErr, fs.ErrPermission):
		return nil, fmt.Errorf("cannot read %q: permission denied", pattern)
	default:
		return nil, absentError{fmt.Errorf("there is no file %q%s", pattern, f.advice(pattern))}
	}
	if err == nil && names == nil {
		err = absentError{fmt.Errorf("no data file matches %q%s", pattern, f.advice(pattern))}
	}
	if err != nil {
		return nil, err
	}
	return sortNames(names), nil
}

func sortNames(names []string) []string {
	keys := make(map[string]string, len(names))
	for _, name := range names {
		keys[name] = SortKey(name)
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return names
}

func (f Files) list(dir string) ([]fs.DirEntry, error) {
	native, err := f.allowed(dir)
	if err != nil {
		return nil, err
	}
	if f.Looked != nil {
		f.Looked(native)
	}
	entries, err := os.ReadDir(native)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("cannot list %q: %w", dir, errors.Unwrap(err))
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == StateDir }) {
		return nil, nil // a built site, whose copies of linked data would count twice
	}
	// Pages and frozen reports are stored beside data, and a wildcard should never match them.
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		return name[0] == '.' || IsLitter(name) || IsProbe(name, entry.Type()) ||
			strings.HasSuffix(name, ".md") || strings.HasSuffix(name, FrozenSuffix)
	}), nil
}

func (f Files) advice(name string) string {
	entries, _ := f.list(path.Dir(name)) // without a listing there is just no suggestion
	var siblings []string
	for _, entry := range entries {
		siblings = append(siblings, entry.Name())
	}
	if near := diag.Nearest(path.Base(name), siblings); near != "" {
		return fmt.Sprintf("; did you mean %q?", path.Join(path.Dir(name), near))
	}
	if f.Bounds != nil {
		return `; a path starts from the file it is written in, or from the site's folder if it begins with "/"`
	}
	return ""
}

// Open implements engine.Files.
func (f Files) Open(name string) (io.ReadSeekCloser, error) {
	native, _, err := f.stat(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(native)
	if err != nil {
		return nil, diag.At(name, 0, "%v", errors.Unwrap(err))
	}
	return file, nil
}

func (f Files) stat(name string) (string, fs.FileInfo, error) {
	native, err := f.allowed(name)
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(native)
	if err != nil {
		return "", nil, absentError{fmt.Errorf("there is no file %q%s", name, f.advice(name))}
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return "", nil, fmt.Errorf("%q is not a regular file; save the data to a file first", name)
	}
	return native, info, nil
}
