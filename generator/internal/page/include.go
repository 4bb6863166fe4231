package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/frontmatter"
	"github.com/shardbook/shardbook/generator/internal/markdown"
)

// An includer reads the files that one page includes, by the rules for data, and records them likewise.
type includer struct {
	files  disk.Recorder
	page   string // its source
	drafts bool   // they are published
	known  map[string]includedFile
}

type includedFile struct {
	content  []byte
	bodyLine int
	isDraft  bool
	err      error
}

var errDraft = errors.New("it is a draft, and this page would publish it; move the shared text to a file outside content/")

// include is a markdown.Includer.
func (in *includer) include(name string) (content []byte, bodyLine int, err error) {
	file := in.read(name)
	if file.err == nil && !in.drafts && (file.isDraft || in.isInDraftFolder(name)) {
		return nil, 0, errDraft
	}
	return file.content, file.bodyLine, file.err
}

func (in *includer) read(name string) includedFile {
	file, ok := in.known[name]
	if !ok {
		file.content, file.err = in.readText(name)
		if IsSource(contentPrefix + name) {
			var meta frontmatter.Meta
			meta, _, file.bodyLine, _ = frontmatter.Split(file.content) // its problems are that page's
			file.isDraft = meta.Draft
		}
		if in.known == nil {
			in.known = map[string]includedFile{}
		}
		in.known[name] = file
	}
	return file
}

func (in *includer) readText(name string) ([]byte, error) {
	if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return nil, errors.New("it belongs to git, and may hold a password")
	}
	file, err := in.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, markdown.MaxIncluded+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) > markdown.MaxIncluded:
		return nil, fmt.Errorf("it is larger than %d MB; link to it instead", markdown.MaxIncluded>>20)
	}
	if content = textfile.Decode(content); bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not text; link to it instead")
	}
	return content, nil
}

// isInDraftFolder reports whether a file is a page in a folder whose index, or a parent's index, is a draft.
func (in *includer) isInDraftFolder(name string) bool {
	source := path.Join(path.Dir(in.page), name)
	if strings.HasPrefix(name, "/") {
		source = path.Clean(name[1:])
	}
	for folder := path.Dir(source); IsSource(source) && folder != config.ContentDir; folder = path.Dir(folder) {
		for _, index := range []string{"_index.md", "index.md", "README.md", "readme.md"} {
			if in.read("/" + folder + "/" + index).isDraft {
				return true
			}
		}
	}
	return false
}
