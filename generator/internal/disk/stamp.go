// Package disk is the generator's view of the file system: stamps that tell whether a file
// changed, the files that an engine may read, and a record of those that it did read.
package disk

import (
	"io/fs"
	"time"
)

// File times advance in ticks, so a file can change twice and show one time. A stamp is trusted only after its tick
// has ended. That is soon for nanosecond times, and later for times in whole seconds.
const (
	fineTick   = 25 * time.Millisecond
	coarseTick = 2500 * time.Millisecond
)

// A Stamp identifies a version of a file without reading it.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
	// Settled says that any later change will give another stamp.
	Settled bool
}

// StampOf stamps a file that was just looked at.
func StampOf(info fs.FileInfo) Stamp {
	stamp := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	stamp.Changed, stamp.Inode = changeAndInode(info)
	tick := fineTick
	if stamp.Changed%int64(10*time.Millisecond) == 0 {
		tick = coarseTick
	}
	stamp.Settled = time.Since(time.Unix(0, stamp.Changed)) > tick
	return stamp
}

// Vouches reports whether a file stamped s, and now later, surely has the same content.
func (s Stamp) Vouches(later Stamp) bool { return s.Settled && s == later }
