package output

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/disk"
)

// The list has a quoted path to a line. It lives with the output, since the cache may be lost.
const listFile = "files"

func (f *Folder) readList() map[string]bool {
	owned := map[string]bool{}
	content, _ := os.ReadFile(f.state(listFile)) // without a list, nothing is ours
	for line := range strings.Lines(string(content)) {
		if name, err := strconv.Unquote(strings.TrimSpace(line)); err == nil && filepath.IsLocal(name) && !Reserved(name) {
			owned[name] = true
		}
	}
	return owned
}

func (f *Folder) writeList(owned map[string]bool) error {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(owned)) {
		list = append(strconv.AppendQuote(list, name), '\n')
	}
	if existing, err := os.ReadFile(f.state(listFile)); err == nil && bytes.Equal(existing, list) {
		return nil
	}
	return Replace(f.state(listFile), list)
}

// Seal sums up the stamps of the files that builds wrote. It changes if anything touches one,
// and is nil if one is missing.
func (f *Folder) Seal() []byte {
	hash := sha256.New()
	for _, name := range append(slices.Sorted(maps.Keys(f.readList())), disk.StateDir+"/"+listFile) {
		info, err := os.Lstat(f.path(name))
		if err != nil {
			return nil
		}
		stamp := disk.StampOf(info)
		fmt.Fprintln(hash, name, stamp.Size, stamp.Modified, stamp.Changed, stamp.Inode)
	}
	return hash.Sum(nil)
}

// Interrupted reports whether a write is under way, or was killed and left its staging folder.
func (f *Folder) Interrupted() bool {
	return f.has(disk.StateDir + "/staging")
}
