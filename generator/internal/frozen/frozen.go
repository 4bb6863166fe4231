// Package frozen stores reports among a site's sources, for data that cannot be committed.
//
// Authors keep these files, so every later release must read each version: that covers
// report.View, and the data of each drawing in it. testdata/stored holds one of each version.
package frozen

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

const formatVersion = 1

// A Report is the saved report of one directive, with everything that it depended on except the data.
type Report struct {
	Name     string       `json:"name"` // the id, or else the place among the page's frozen directives
	Engine   string       `json:"engine"`
	Settings param.Table  `json:"settings"`
	View     *report.View `json:"report"`
}

type file struct {
	FormatVersion int      `json:"format_version"`
	Reports       []Report `json:"reports"`
}

// PathFor gives the file that holds a page's frozen reports.
func PathFor(page string) string { return strings.TrimSuffix(page, path.Ext(page)) + disk.FrozenSuffix }

// Settings gives what a report depends on: the parameters, and the keys that choose its blocks.
func Settings(d *directive.Directive, p param.Set) param.Table {
	settings := p.Table()
	for _, key := range []string{"show", "sweep", "sweep_values"} {
		settings = settings.With(param.Entry{Key: key, Value: d.Written.Get(key)})
	}
	return settings
}

// Encode writes a page's reports.
func Encode(reports []Report) ([]byte, error) {
	encoded, err := json.Marshal(file{formatVersion, reports})
	return append(encoded, '\n'), err
}

// Find reads the report of that name from a frozen file. It gives nil if there is none.
func Find(files engine.Files, path, name string) (*Report, error) {
	opened, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer opened.Close()
	content, err := io.ReadAll(textfile.NewReader(opened))
	var stored file
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	switch {
	case stored.FormatVersion > formatVersion:
		return nil, diag.Key("freeze", "%s has format version %d, from a newer shardbook; upgrade to read it", path, stored.FormatVersion)
	case err != nil || stored.FormatVersion < 1:
		return nil, diag.Key("freeze", `%s is damaged; restore it, or run "shardbook freeze" on a machine that has the data`, path)
	}
	for _, saved := range stored.Reports {
		if saved.Name == name && saved.View != nil {
			return &saved, nil
		}
	}
	return nil, nil
}

// Difference names the first setting that changed since the report was saved, or is empty.
func (r *Report) Difference(engineName string, settings param.Table) string {
	if r.Engine != engineName {
		return "it was a " + r.Engine + " directive"
	}
	describe := func(value any) string {
		if value == nil {
			return "unset"
		}
		return param.Format(value)
	}
	for _, now := range settings {
		then, existed := r.Settings.Find(now.Key)
		if spec := analyses.Find(engineName).Params.Find(now.Key); spec != nil {
			if !existed { // a later release added it
				then.Value = spec.Default
			}
			if checked, err := spec.Check(then.Value); err == nil && then.Value != nil {
				then.Value = checked
			}
		}
		if describe(then.Value) != describe(now.Value) {
			return fmt.Sprintf("%s was %s and is now %s", now.Key, describe(then.Value), describe(now.Value))
		}
	}
	return ""
}

// DataAbsent reports whether a file that the parameters name is missing or a Git LFS pointer.
func DataAbsent(e *engine.Engine, p param.Set, files engine.Files) (absent bool) {
	for _, spec := range e.Params {
		spec.MapPaths(p.Raw(spec.Name), func(pattern string) string {
			names, err := files.Match(pattern)
			absent = absent || errors.Is(err, fs.ErrNotExist)
			for _, name := range names {
				absent = absent || isPointer(files, name)
			}
			return pattern
		})
	}
	return absent
}

func isPointer(files engine.Files, name string) bool {
	opened, err := files.Open(name)
	if err != nil {
		return false
	}
	defer opened.Close()
	return engine.IsLFSPointer(opened)
}
