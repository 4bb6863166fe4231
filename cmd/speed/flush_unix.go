//go:build unix

package main

import "syscall"

// flushDisk waits for the pending writes of earlier runs, which would slow the next run.
func flushDisk() { syscall.Sync() }
