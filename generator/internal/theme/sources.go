package theme

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/themes"
)

// A source is one file of a theme.
type source struct {
	content []byte
	shown   string // its name in diagnostics
}

// sources holds a theme's files by their path inside it.
type sources map[string]source

// builtInFolder stands for the embedded files in diagnostics.
const builtInFolder = "(built-in theme)"

var builtInSources = sync.OnceValues(func() (sources, diag.List) {
	return readSources(themes.Default(), builtInFolder)
})

func readSources(files fs.FS, folder string) (sources, diag.List) {
	read := sources{}
	var problems diag.List
	// The callback returns no error of its own, so neither does the walk.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		shown := path.Join(folder, name)
		switch {
		case err != nil:
		case name != "." && isLitter(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			var content []byte
			if content, err = fs.ReadFile(files, name); err == nil {
				read[name] = source{content, shown}
			}
		}
		if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
			err = pathError.Err
		}
		if err != nil {
			problems = append(problems, diag.At(shown, 0, "cannot read the theme: %v", err))
		}
		return nil
	})
	return read, problems
}

// isLitter matches the names that editors, version control and npm leave in a folder.
func isLitter(name string) bool {
	return strings.HasPrefix(name, ".") && name != ".well-known" ||
		strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~") || name == "4913" || name == "node_modules"
}

func (s sources) overlaid(own sources) sources {
	merged := maps.Clone(s)
	maps.Copy(merged, own)
	return merged
}

// matching lists the paths that match each pattern in turn.
func (s sources) matching(patterns ...string) []string {
	var found []string
	names := s.names()
	for _, pattern := range patterns {
		for _, name := range names {
			if matched, _ := path.Match(pattern, name); matched {
				found = append(found, name)
			}
		}
	}
	return found
}

func (s sources) names() []string { return slices.Sorted(maps.Keys(s)) }
