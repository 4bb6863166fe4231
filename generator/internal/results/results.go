// Package results writes and compares results.json, the list of every analysis in a built site.
package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// File is its name, at the top of a built site.
const File = "results.json"

const formatVersion = 1

// A Result holds the parameters and values of one directive.
type Result struct {
	Page   string      `json:"page"` // the output file: a/b.html
	ID     *string     `json:"id"`   // null if it has none
	Engine string      `json:"engine"`
	Params param.Table `json:"params"`
	Values param.Table `json:"values"`
}

type file struct {
	FormatVersion int      `json:"format_version"`
	Results       []Result `json:"results"`
}

// Encode writes the file with a result to a line, so that it diffs well as text too.
func Encode(results []Result) ([]byte, error) {
	empty, err := json.Marshal(file{formatVersion, []Result{}})
	if err != nil {
		return nil, err
	}
	lines := make([][]byte, len(results))
	for i, result := range results {
		if lines[i], err = json.Marshal(result); err != nil {
			return nil, err
		}
	}
	opening := bytes.TrimSuffix(empty, []byte("]}"))
	return bytes.Join([][]byte{opening, bytes.Join(lines, []byte(",\n")), []byte("]}\n")}, []byte("\n")), nil
}

// Read reads a results.json. The path names that file, a built site, or a site that was built to public/.
func Read(path string) ([]Result, error) {
	for _, inside := range []string{filepath.Join(path, File), filepath.Join(path, "public", File)} {
		if _, err := os.Stat(inside); err == nil {
			path = inside
			break
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.At(path, 0, "%v; name a built site or its %s", errors.Unwrap(err), File)
	}
	var stored file
	err = json.Unmarshal(textfile.Decode(content), &stored)
	switch {
	case stored.FormatVersion > formatVersion:
		return nil, diag.At(path, 0, "has format version %d, from a newer shardbook; upgrade to read it", stored.FormatVersion)
	case err != nil || stored.FormatVersion < 1:
		return nil, diag.At(path, 0, "is not a %s that shardbook wrote, or is damaged; build the site again", File)
	}
	return stored.Results, nil
}
