package output

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/parallel"
)

// The list has a line for each file of the site: its quoted path, and the checksum of what a build
// wrote there. It lives with the output, since the cache may be lost.
const listFile = "files"

// These stand in place of a checksum.
const (
	// unrecorded marks a file that the first release wrote. That release kept no checksums, so any content matches.
	unrecorded = ""
	// usersOwn marks a file that the site needs, but that was there already. It is never changed.
	usersOwn = "not-ours"
)

// A list gives the checksums of each path: one or, while a file is being replaced, two.
type list map[string][]string

func (l list) add(name, sum string) {
	if !slices.Contains(l[name], sum) {
		l[name] = append(l[name], sum)
	}
}

// wrote reports whether a build has written a file of that name.
func (l list) wrote(name string) bool {
	return slices.ContainsFunc(l[name], func(sum string) bool { return sum != usersOwn })
}

// asWritten reports whether the file at path holds what a build wrote under that name.
func (l list) asWritten(name, path string) bool {
	if slices.Contains(l[name], unrecorded) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum, err := checksum(file)
	return err == nil && slices.Contains(l[name], sum)
}

// checksum only has to notice an edit. These two sums take far less time than a cryptographic hash.
func checksum(content io.ReadSeeker) (string, error) {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	first, second := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err := io.Copy(io.MultiWriter(first, second), content)
	return fmt.Sprintf("%08x%08x", first.Sum32(), second.Sum32()), err
}

func (f *Folder) readList() list {
	listed := list{}
	content, _ := os.ReadFile(f.state(listFile)) // without a list, nothing is ours
	for line := range strings.Lines(string(content)) {
		quoted, _ := strconv.QuotedPrefix(line) // Unquote refuses the empty result
		if name, err := strconv.Unquote(quoted); err == nil && filepath.IsLocal(name) && !Reserved(name) {
			listed.add(name, strings.TrimSpace(line[len(quoted):]))
		}
	}
	return listed
}

func (f *Folder) writeList(listed list) error {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		for _, sum := range listed[name] {
			text = append(append(append(strconv.AppendQuote(text, name), ' '), sum...), '\n')
		}
	}
	if existing, err := os.ReadFile(f.state(listFile)); err == nil && bytes.Equal(existing, text) {
		return nil
	}
	return replaceVia(f.state(stagingFolder), f.state(listFile), text)
}

// Seal hashes the stamps of the site's files. It changes if anything touches one, and is nil if one is missing.
func (f *Folder) Seal() []byte {
	names := append(slices.Sorted(maps.Keys(f.readList())), disk.StateDir+"/"+listFile)
	lines := make([][]byte, len(names))
	_ = parallel.Each(context.Background(), len(names), func(i int) { // which is never cancelled
		if info, err := os.Lstat(f.path(names[i])); err == nil {
			stamp := disk.StampOf(info)
			lines[i] = fmt.Appendln(nil, names[i], stamp.Size, stamp.Modified, stamp.Changed, stamp.Inode)
		}
	})
	hash := sha256.New()
	for _, line := range lines {
		if line == nil {
			return nil
		}
		hash.Write(line)
	}
	return hash.Sum(nil)
}

// Interrupted reports whether a write is under way, or was killed and left its staging folder.
func (f *Folder) Interrupted() bool {
	return f.has(disk.StateDir + "/" + stagingFolder)
}
