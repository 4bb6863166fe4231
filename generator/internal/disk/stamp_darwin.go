package disk

import (
	"io/fs"
	"syscall"
)

func changeAndInode(info fs.FileInfo) (int64, uint64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctimespec.Nano(), stat.Ino
	}
	return info.ModTime().UnixNano(), 0
}
