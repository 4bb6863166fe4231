//go:build !linux && !darwin

package disk

import "io/fs"

func changeAndInode(info fs.FileInfo) (int64, uint64) { return info.ModTime().UnixNano(), 0 }
