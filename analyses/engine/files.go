package engine

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// Files is an engine's only access to the outside. Names are slash-separated paths as the author wrote them. They may
// start with "/" or "../", which is why this is not an fs.FS.
type Files interface {
	// Match lists the files that a path, a folder or a glob names, sorted.
	// Finding none is an error.
	Match(pattern string) ([]string, error)
	// Open opens a name that Match gave, as often as needed.
	Open(name string) (io.ReadSeekCloser, error)
}

// MaxFiles bounds the files that one parameter may name.
const MaxFiles = 20_000

// DataParam declares `data`, the same way for every engine.
func DataParam(help string, required bool) param.Spec {
	return param.Spec{Name: "data", Kind: param.Paths, Help: help, Required: required, Level: param.AuthorOnly, Loads: true}
}

// LatestParam declares `latest`, which goes with DataParam.
var LatestParam = param.Spec{
	Name: "latest", Kind: param.Int, Range: param.Between(1, MaxFiles), Auto: "all", Level: param.AuthorOnly, Loads: true,
	Help: "Keeps only the last N files of each glob or folder, by name.",
}

// DataKeys are the keys that choose an engine's files. They mean nothing to another engine.
var DataKeys = []string{"data", LatestParam.Name}

// A Source is the files under one label. Without a table of labels there is one, with no label.
type Source struct {
	Label string
	Files []string
}

// Sources expands a Paths parameter in the order written, applying `latest` to `data`.
// It returns none when the parameter is unset.
func Sources(p param.Set, files Files, name string) ([]Source, error) {
	labels, labelled := p.Raw(name).(param.Table)
	if !labelled && p.Has(name) {
		labels = param.Table{{Value: p.Raw(name)}}
	}
	latest := 0
	if name == "data" {
		latest, _ = p.Table().Get(LatestParam.Name).(int)
	}
	var sources []Source
	var problems diag.List
	for _, label := range labels {
		source, seen := Source{Label: label.Key}, map[string]bool{}
		for _, pattern := range param.List(label.Value) {
			matches, err := files.Match(pattern.(string))
			if err != nil {
				problems = append(problems, diag.Entry(name, label.Key, "%v", err))
			}
			if latest > 0 {
				matches = matches[max(0, len(matches)-latest):]
			}
			for _, match := range matches {
				if !seen[match] {
					seen[match], source.Files = true, append(source.Files, match)
				}
			}
		}
		if len(source.Files) > MaxFiles {
			problems = append(problems, diag.Key(name, "%s names %d files; the limit is %d", name, len(source.Files), MaxFiles))
		}
		sources = append(sources, source)
	}
	return sources, problems.Err()
}

// IsLFSPointer reads the start of a file and reports whether Git LFS left it in place of the data.
func IsLFSPointer(file io.Reader) bool {
	const opening = "version https://git-lfs"
	head, _ := io.ReadAll(io.LimitReader(file, int64(len(opening)))) // an unreadable file is not a pointer
	return string(head) == opening
}

// Memory holds files by name: a reader's upload, or a test's input.
type Memory map[string][]byte

// Match implements Files.
func (m Memory) Match(pattern string) ([]string, error) {
	if _, ok := m[pattern]; ok {
		return []string{pattern}, nil
	}
	matches := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool {
		matched, _ := path.Match(pattern, name) // a malformed glob matches nothing
		return !matched && path.Dir(name) != strings.TrimSuffix(pattern, "/")
	})
	if len(matches) == 0 {
		return nil, &fs.PathError{Op: "find", Path: pattern, Err: fs.ErrNotExist}
	}
	return matches, nil
}

// Open implements Files.
func (m Memory) Open(name string) (io.ReadSeekCloser, error) {
	content, ok := m[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return memoryFile{bytes.NewReader(content)}, nil
}

// Dropped holds a reader's own files. Nothing of them is published, so an engine may offer
// every column that they have.
type Dropped struct{ Memory }

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }
