//go:build !unix

package main

// flushDisk does nothing where only an administrator may flush a whole disk.
func flushDisk() {}
